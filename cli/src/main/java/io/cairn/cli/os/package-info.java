/** What the command needs of Linux and Java does not give: names as bytes, accounts, exact link targets. */
@NullMarked
package io.cairn.cli.os;

import org.jspecify.annotations.NullMarked;
