/** Keys and credentials. */
@NullMarked
package io.cairn.protocol.auth;

import org.jspecify.annotations.NullMarked;
