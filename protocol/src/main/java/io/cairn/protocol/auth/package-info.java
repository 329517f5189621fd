/** Keys, credentials and join tokens. */
@NullMarked
package io.cairn.protocol.auth;

import org.jspecify.annotations.NullMarked;
