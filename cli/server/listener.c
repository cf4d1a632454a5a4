#include "cli/server/listener.h"

#include <errno.h>
#include <netdb.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "counters/base/file.h"

typedef struct addrinfo Addresses;
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Addresses, freeaddrinfo)

static Addresses *
resolve (const char *address, GError **error)
{
    const char *colon = strrchr (address, ':'), *port = colon ? colon + 1 : address;
    bool bracketed = colon && *address == '[' && colon[-1] == ']';
    g_autofree char *host =
        colon ? g_strndup (address + bracketed, (size_t) (colon - address) - (bracketed ? 2 : 0)) : nullptr;
    if (!g_ascii_string_to_unsigned (port, 10, 0, G_MAXUINT16, nullptr, nullptr) ||
        (host && !bracketed && strchr (host, ':'))) {
        perfc_fail (error, PERFC_ERROR_USAGE,
                    "cannot listen on \"%s\": write HOST:PORT, such as " PERFC_DEFAULT_HOST
                    ":" PERFC_DEFAULT_PORT " or [::1]:" PERFC_DEFAULT_PORT,
                    address);
        return nullptr;
    }
    Addresses *found = nullptr;
    int problem = getaddrinfo (host && *host ? host : PERFC_DEFAULT_HOST, port,
                               &(Addresses){ .ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV }, &found);
    if (problem != 0)
        perfc_fail (error, PERFC_ERROR_USAGE, "cannot listen on %s: %s", address, gai_strerror (problem));
    return found;
}

int
perfc_listener_open (const char *address, GError **error)
{
    g_autoptr (Addresses) found = resolve (address, error);
    if (!found)
        return -1;
    int fd = socket (found->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (fd >= 0 && setsockopt (fd, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 }, sizeof (int)) == 0 &&
        bind (fd, found->ai_addr, found->ai_addrlen) == 0 && listen (fd, SOMAXCONN) == 0)
        return fd;
    perfc_file_error (error, errno, "listen on", address);
    if (fd >= 0)
        close (fd);
    return -1;
}

char *
perfc_listener_describe (int fd)
{
    struct sockaddr_storage address;
    socklen_t size = sizeof address;
    char host[NI_MAXHOST] = "", port[NI_MAXSERV] = "";
    if (getsockname (fd, (struct sockaddr *) &address, &size) == 0)
        getnameinfo ((struct sockaddr *) &address, size, host, sizeof host, port, sizeof port,
                     NI_NUMERICHOST | NI_NUMERICSERV);
    return strchr (host, ':') ? g_strdup_printf ("[%s]:%s", host, port) : g_strdup_printf ("%s:%s", host, port);
}
