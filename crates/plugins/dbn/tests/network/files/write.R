# Writes the bnlearn fixture: the umbrella world, with slices ending in _0 and _1.
library(bnlearn)

states <- c("TRUE", "FALSE")
given <- function(child, parent, numbers) {
  matrix(numbers, 2, dimnames = setNames(list(states, states), c(child, parent)))
}
graph <- model2network("[Rain_0][Rain_1|Rain_0][Umbrella_0|Rain_0][Umbrella_1|Rain_1]")
write.bif("bnlearn.bif", custom.fit(graph, list(
  Rain_0 = matrix(c(0.5, 0.5), 1, dimnames = list(NULL, states)),
  Rain_1 = given("Rain_1", "Rain_0", c(0.7, 0.3, 0.3, 0.7)),
  Umbrella_0 = given("Umbrella_0", "Rain_0", c(0.9, 0.1, 0.2, 0.8)),
  Umbrella_1 = given("Umbrella_1", "Rain_1", c(0.9, 0.1, 0.2, 0.8))
)))
