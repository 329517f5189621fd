/** Clients' sessions: the answers that make a change run once, and the tokens that storage asks for. */
@NullMarked
package io.cairn.metadata.session;

import org.jspecify.annotations.NullMarked;
