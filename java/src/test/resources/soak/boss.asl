// Keeps so many workers alive, and replaces the oldest again and again.
!start.

+!start : workers(Workers) <- for (.range(N, 1, Workers)) { !hire(N) }; !replace(1).
+!start <- !start.

// Jason stops the environment before the agents, and logs an error for each that then acts.
+!replace(First) : over & workers(Workers)
  <- for (.range(N, First, First + Workers - 1)) { .concat(worker, N, Name); .kill_agent(Name) };
     .wait(1000);
     .stopMAS.
+!replace(N) : workers(Workers)
  <- .concat(worker, N, Name);
     .send(Name, askOne, intact(_), intact(Answer), 30000);
     count(intact(Answer));
     .kill_agent(Name);
     forget(Name);
     !hire(N + Workers);
     !replace(N + 1).

+!hire(N)
  <- .concat(worker, N, Name);
     lynceus.create_agent(Name, "worker.asl", [lynceus("model.toml"), beliefBaseClass("lynceus.UncertainBB")]).
