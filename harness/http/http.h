/* HTTP requests and downloads. A refused certificate is ERROR_FAILED; a link that may come back, ERROR_TRANSIENT. */
#pragma once

#include "harness/base/error.h"

typedef struct {
    const char *token;   /* sent as a bearer token; may be NULL */
    const char *ca_file; /* may be NULL */
    const char *pin;     /* sha256//BASE64 of the one public key to trust, whoever signed it; may be NULL */
    bool json;           /* request bodies are JSON */
} HttpOptions;

/* Keeps its connection between requests. It never follows a redirect, which could take the token elsewhere. */
typedef struct HttpClient HttpClient;

HttpClient *http_client_new(const HttpOptions *options);
void http_client_free(HttpClient *client);

typedef struct {
    const char *method, *url;
    const void *body;
    size_t size;
    size_t max_reply;
    double stall;          /* seconds without a byte in either direction */
    bool ignore_interrupt; /* for saying goodbye */
} HttpRequest;

/* Any HTTP status is a success here. The reply's body is the caller's. */
GBytes *http_send(HttpClient *client, const HttpRequest *request, long *status, GError **error);

/* A document of at most `limit` bytes. It follows redirects, but only to https. */
GBytes *http_get(const char *url, size_t limit, GError **error);

/* The file appears whole or not at all. */
bool http_download(const char *url, const char *path, GError **error);
