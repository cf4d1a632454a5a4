/* The socket that "perfc serve" listens on. */
#pragma once

#include "counters/base/basics.h"

#define PERFC_DEFAULT_HOST "127.0.0.1"
#define PERFC_DEFAULT_PORT "9464"

/* @address is HOST:PORT, [IPV6]:PORT, :PORT or PORT; with no host it is loopback, and port 0 takes any that is
 * free. Returns the socket, or -1. */
int perfc_listener_open (const char *address, GError **error);

/* The address that the socket got, as HOST:PORT. */
char *perfc_listener_describe (int fd);
