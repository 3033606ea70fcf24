// Written as for perfect sensors, and the same with and without the filter.

+step(_) : soil(Bed, dry) <- water(Bed).
+step(_)                  <- rest.

+closing_time <- .stopMAS.
