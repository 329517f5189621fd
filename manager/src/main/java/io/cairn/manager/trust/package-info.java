/** The manager's record of who may connect: users, their revocations, and invitations for nodes. */
@NullMarked
package io.cairn.manager.trust;

import org.jspecify.annotations.NullMarked;
