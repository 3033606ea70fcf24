// A plain Jason agent. To it, a degree is just an annotation.

+!sweep(Cells)[source(Chief)]
   <- for (.member(Cell, Cells)) {
         scan(Cell);
         ?reading(Cell, Finding, Degree);
         !report(Chief, Cell, Finding, Degree);
      };
      .send(Chief, tell, swept).

+!report(Chief, Cell, bomb, Degree)  <- .send(Chief, tell, bomb(Cell)[degree(Degree)]).
+!report(Chief, Cell, clear, Degree) <- .send(Chief, tell, ~bomb(Cell)[degree(Degree)]).
