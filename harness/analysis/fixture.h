/* For tests: experiments with known effects, made without a server. */
#pragma once

#include "harness/model/experiment.h"

/* A finished experiment on one host. `yaml` is a matrix without its source. Each variant has a sound build. */
Experiment *fixture_experiment(const char *yaml);

/* Adds a finished block with a sound trial of each variant, and returns the first of them. `tps` has one for each. */
int fixture_block(Experiment *experiment, int cell, const double *tps);

/* So many blocks in every cell, with normal noise in the logarithms. */
void fixture_measure(Experiment *experiment, int blocks, const double *tps, double noise, guint64 seed);

/* Replaces or adds. */
void fixture_probe(Trial *trial, const char *name, double value);
