/** What the command needs of Linux and Java does not give: names as bytes, exact link targets, processes. */
@NullMarked
package io.cairn.cli.os;

import org.jspecify.annotations.NullMarked;
