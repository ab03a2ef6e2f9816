# Runs irace on the cases that "benchmark cases" prints, and compares its loss
# with the race's on the same surfaces at the same budget.
#
#   benchmark cases 100 > cases.csv && Rscript irace.R cases.csv

parameters <- irace::readParameters(text = paste0(
  c("a", "b", "c"), ' "" o (0, 1, 2, 3, 4)',
  collapse = "\n"
))

point_of <- function(configuration) {
  values <- unlist(configuration[1, c("a", "b", "c")])
  1 + sum(as.integer(values) * c(25, 5, 1))
}

# The same host as surface_measure() simulates. irace minimises.
simulated_host <- function(case, truth) {
  offset <- rnorm(1, sd = case$drift)
  step <- case$drift * sqrt(1 - case$memory^2)
  function(experiment, scenario) {
    offset <<- case$memory * offset + rnorm(1, sd = step)
    height <- truth[point_of(experiment$configuration)]
    list(cost = -(height + offset + rnorm(1, sd = case$noise)))
  }
}

irace_loss <- function(case) {
  truth <- unlist(case[paste0("p", 0:124)])
  set.seed(case$seed)
  scenario <- irace::defaultScenario(list(
    targetRunner = simulated_host(case, truth),
    instances = seq_len(case$budget),
    maxExperiments = case$budget,
    seed = case$seed,
    logFile = ""
  ))
  capture.output(elites <- irace::irace(scenario, parameters))
  -expm1(truth[[point_of(elites)]] - max(truth))
}

compare <- function(cases) {
  irace <- vapply(
    seq_len(nrow(cases)), function(i) irace_loss(cases[i, ]), numeric(1)
  )
  lead <- 100 * (irace - cases$race_loss)
  cat(sprintf(
    "%-9s %-8s %5d %6.2f %6.2f %6.2f %6.2f  %s\n",
    cases$host[1], cases$surface[1], nrow(cases),
    100 * mean(cases$race_loss), 100 * mean(irace), mean(lead),
    sd(lead) / sqrt(length(lead)),
    if (mean(lead) >= 0) "met" else "MISSED"
  ))
}

cases <- read.csv(commandArgs(trailingOnly = TRUE)[1])
kind <- paste(cases$host, cases$surface)
cat("host      surface  seeds   race  irace   lead  error  target\n")
for (one in unique(kind)) compare(cases[kind == one, ])
