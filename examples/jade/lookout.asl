+last_frame
   <- lynceus.confidence(sky(smoke), P);
      .print("smoke, with a chance of ", math.round(100 * P), "%");
      .send(chief, tell, fire[degree(P)]);
      .send(chief, tell, reported).

+frame(_) <- next_frame.
