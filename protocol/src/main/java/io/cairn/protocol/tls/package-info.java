/** The cluster's certificate authority, the certificates that nodes make with it, and how a caller checks one. */
@NullMarked
package io.cairn.protocol.tls;

import org.jspecify.annotations.NullMarked;
