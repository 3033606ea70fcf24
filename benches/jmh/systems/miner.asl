// Keeps a map of what it sees, as a gold miner does.

+cell(X, Y, gold)     <- +gold(X, Y); -obstacle(X, Y).
+cell(X, Y, obstacle) <- +obstacle(X, Y); -gold(X, Y).
+cell(X, Y, _)        <- -gold(X, Y); -obstacle(X, Y).
+step(S)              <- -+last(S).
