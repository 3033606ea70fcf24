// The robot senses only its ranges to three beacons. The plugin adds at(X, Y).
goal(8, 7).

+step(60) : at(X, Y) <- claim(X, Y); .stopMAS.
+step(_) : at(X, Y) & goal(GX, GY) <- move((GX - X) / 10, (GY - Y) / 10).
