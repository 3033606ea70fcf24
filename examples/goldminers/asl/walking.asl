// What both teams know about getting around.

capacity(3).

full :- load(N) & capacity(N).

// The match ends soon: what is carried must go home now. A laden miner loses a third of its steps.
late :- load(N) & N > 0 & step(S) & steps(Last) & S > Last - 150
      & depot(X, Y) & goldminers.route([at(X, Y)], _, Distance, _) & S + 2 * Distance + 10 > Last.

// The action that brings the load nearer to being scored.
homeward(drop) :- depot(X, Y) & pos(X, Y).
homeward(Move) :- depot(X, Y) & goldminers.route([at(X, Y)], _, _, Move).

// With other miners in the way, any step may clear the jam.
+!do(blocked) <- .random([up, down, left, right], Move); Move.
+!do(Action)  <- Action.
