// Written as for a perfect thermometer, and the same with and without the filter.

+minute(_) : temperature(T) & T < 19.7 & not heating <- flip.
+minute(_) : temperature(T) & T > 20.3 & heating     <- flip.
+minute(_)                                           <- rest.

+done <- .stopMAS.
