/** Works out the manager's state after a restore. */
@NullMarked
package io.cairn.manager.restore;

import org.jspecify.annotations.NullMarked;
