// A miner in a team. It copes with actions that fail and with cells left out of a frame, but it
// takes what it sees as true. It knows nothing of misreadings, or of any filter.

{ include("walking.asl") }

team([miner1, miner2, miner3, miner4, miner5, miner6]).

mates(Mates) :- team(Team) & .my_name(Me) & .delete(Me, Team, Mates).

// The map is cut into three columns and two rows, a part for each miner.
my_part(X, Y) :- team(Team) & .my_name(Me) & size(Width, Height)
               & .nth(X * 3 div Width + 3 * (Y * 2 div Height), Team, Me).

// Standing on each of these cells shows the whole map.
viewpoint(X, Y) :- size(Width, Height) & .range(X, 1, Width - 1, 3) & .range(Y, 1, Height - 1, 3).

+step(_)
   <- !look;
      !choose(Action);
      !do(Action).

/* Seeing and sharing */

+!look
   <- for (cell(X, Y, obstacle) & not obstacle(X, Y)) { !share(obstacle(X, Y)) };
      for (cell(X, Y, gold) & not gold(X, Y)) { !share(gold(X, Y)) };
      for (cell(X, Y, empty) & gold(X, Y)) { !forget(X, Y); !ask_mates(forget(X, Y)) };
      if (pos(X, Y) & unvisited(X, Y)) { -unvisited(X, Y); -all_listed }.

+!share(Fact) : mates(Mates) <- +Fact; .send(Mates, tell, Fact).

+!ask_mates(Goal) : mates(Mates) <- .send(Mates, achieve, Goal).

+!forget(X, Y) <- .abolish(gold(X, Y)).

/* Choosing the step's action */

+!choose(drop) : load(N) & N > 0 & depot(X, Y) & pos(X, Y).

+!choose(pick) : not full & pos(X, Y) & gold(X, Y).

+!choose(Action) : (full | late) & homeward(Action) <- !claim(nothing).

+!choose(Move)
    : not full & .findall(at(X, Y), gold(X, Y) & not claimed(at(X, Y), _) & not pos(X, Y), Free)
    & goldminers.route(Free, Nearest, _, Move)
   <- !claim(Nearest).

// No known gold is free. A load goes home unless there is still ground to search close by.
+!choose(Action) : load(N) & N > 0 & not (searching(Distance, _) & Distance <= 3) & homeward(Action)
   <- !claim(nothing).

+!choose(Move) : searching(_, Move) <- !claim(nothing).

// Its own part first; after that the whole map, again and again.
+!choose(skip) : not began <- +began; for (viewpoint(X, Y) & my_part(X, Y)) { +unvisited(X, Y) }.
+!choose(skip) : not all_listed <- +all_listed; for (viewpoint(X, Y)) { +unvisited(X, Y) }.
+!choose(skip).

searching(Distance, Move) :- .findall(at(X, Y), unvisited(X, Y), Places)
                           & goldminers.route(Places, _, Distance, Move).

/* Sharing out the gold: each miner claims the piece that it is walking to */

+!claim(Place) : mine(Place).
+!claim(Place) : .my_name(Me) <- -+mine(Place); !ask_mates(note_claim(Place, Me)).

+!note_claim(Place, Miner) <- .abolish(claimed(_, Miner)); +claimed(Place, Miner).
