/** Authenticated calls over TCP or TLS. A Dialer makes them and a Server hands them to a Handler, on event loops. */
@NullMarked
package io.cairn.protocol.transport;

import org.jspecify.annotations.NullMarked;
