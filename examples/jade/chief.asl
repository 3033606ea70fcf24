+reported : .count(reported[source(_)], 2)
   <- lynceus.bel(fire, Bel);
      .print("fire, with a belief of ", math.round(100 * Bel), "%").
