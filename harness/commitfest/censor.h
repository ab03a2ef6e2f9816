/* Makes text fit to publish. Logs are written by strangers' code, and name the folders of the host that ran it. */
#pragma once

#include <jansson.h>

#include "harness/model/experiment.h"
#include "harness/report/document/document.h"

typedef struct Censor Censor;

/* It knows this user's folders and the matrix's, and the hosts' if there is an experiment. It lives in the arena. */
Censor *censor_new(Arena *arena, const Matrix *matrix, const Experiment *experiment);

/* Printable, of bounded length, without passwords, and with ".../NAME" for each absolute path. */
const char *censor_text(const Censor *censor, Arena *arena, const char *text);

/* The same for each text of a document, or of a JSON value. Both are changed in place. */
void censor_document(const Censor *censor, Document *document);
void censor_json(const Censor *censor, json_t *value);
