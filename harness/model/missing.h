/* The kind of a Decision by which an importer warns that a result in its files was lost, or never came. */
#pragma once

#define DECISION_MISSING "missing"
