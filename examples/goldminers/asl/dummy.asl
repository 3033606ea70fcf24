// A miner on its own: it wanders, picks what it meets and carries it home.

{ include("walking.asl") }

+step(_)
   <- for (cell(X, Y, obstacle) & not obstacle(X, Y)) { +obstacle(X, Y) };
      for (cell(X, Y, gold) & not gold(X, Y)) { +gold(X, Y) };
      for (gold(X, Y) & not cell(X, Y, gold)) { -gold(X, Y) };
      !choose(Action);
      !do(Action).

+!choose(Action) : (full | late) & homeward(Action).
+!choose(pick)   : not full & pos(X, Y) & gold(X, Y).
+!choose(Move)   : not full & gold(X, Y) & goldminers.route([at(X, Y)], _, _, Move).
+!choose(Move)   : heading(X, Y) & not pos(X, Y) & goldminers.route([at(X, Y)], _, _, Move).
+!choose(skip)   : pos(X, Y) & size(Width, Height)
   <- !near(X, Width, NewX);
      !near(Y, Height, NewY);
      -+heading(NewX, NewY).

+!near(Here, Size, There)
   <- .random(R);
      There = math.max(0, math.min(Size - 1, Here - 7 + math.floor(R * 15))).
