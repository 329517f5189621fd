/** Authenticated calls over TCP. A Dialer makes them and a Server hands them to a Handler, each on one event loop. */
@NullMarked
package io.cairn.protocol.transport;

import org.jspecify.annotations.NullMarked;
