/*
 * The one way in which files leave a sandbox. A program inside sends a folder as a stream of messages, and the agent
 * outside writes them into new files in a new folder. The agent trusts nothing in the stream. Its messages are:
 *
 *     folder NAME
 *     file NAME, executable    and then any number of:    data BYTES
 *     link NAME, target NAME
 *
 * A name is relative to the folder. A link is made only to a file of the same stream, and after all files. So the new
 * folder holds nothing but folders, plain files and links that stay inside it, wherever it is moved.
 */
#pragma once

#include "harness/agent/os/process.h"

/* Inside: sends all below a folder. Named pipes, sockets and devices are left out. */
bool door_send(const char *folder, int fd, Fault *fault);

/* Set the first four, and leave the rest zero. The folder must be new and empty. */
typedef struct {
    const char *folder;
    long long most_bytes, most_names;
    bool takes_links;

    bool refused; /* after a failure: the stream is to blame, and not the host */
    long long bytes, names;
    int file;    /* that is being written, or 0 */
    Words links; /* each one's name, and then its target */
} Door;

/* Outside: writes one message. */
bool door_take(Door *door, const Message *message, Fault *fault);

/* Makes the links, and frees the door. Call it also after a failure. */
bool door_close(Door *door, Fault *fault);
