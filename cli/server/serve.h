/* "perfc serve" is a program of its own, so that no other command waits for libmicrohttpd and GnuTLS to load.
 */
#pragma once

#define PERFC_SERVE_SUMMARY "Serve the metrics of all your processes to Prometheus"
