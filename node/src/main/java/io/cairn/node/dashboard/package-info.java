/** The web server of the dashboard and the metrics. The pages are among the resources. */
@NullMarked
package io.cairn.node.dashboard;

import org.jspecify.annotations.NullMarked;
