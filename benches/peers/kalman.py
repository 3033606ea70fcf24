"""A Kalman filter of one number, with or without a velocity: time per step, and each estimate."""

import numpy as np
from filterpy.kalman import KalmanFilter
from timing import read_job, report, time_ns

job = read_job()
readings: list[float] = job["readings"]
noise, drift = job["noise"] ** 2, job["drift"] ** 2
size = 2 if job["motion"] == "velocity" else 1


def run() -> list[float]:
    kalman = KalmanFilter(dim_x=size, dim_z=1)
    kalman.H[0, 0] = 1
    kalman.R[:] = noise
    kalman.Q[:] = 0
    kalman.Q[-1, -1] = drift
    if size == 1:
        kalman.x[0], kalman.P[:] = readings[0], noise
    else:
        # The exact belief after two readings, when nothing was known of the velocity.
        kalman.F[0, 1] = 1
        kalman.x[:, 0] = readings[1], readings[1] - readings[0]
        kalman.P = np.array([[noise, noise], [noise, 2 * noise + drift]])
    estimates = readings[:size]
    for reading in readings[size:]:
        kalman.predict()
        kalman.update(reading)
        estimates.append(kalman.x[0, 0])
    return estimates


report({"filterpy": (time_ns(run) / len(readings), run())})
