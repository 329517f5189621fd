package io.cairn.cli.machine;

import io.cairn.cli.console.Console;
import io.cairn.cli.console.Units;
import io.cairn.cli.os.ThisProcess;
import io.cairn.client.Nodes;
import io.cairn.protocol.wire.DrainProgress;
import io.cairn.protocol.wire.NodeDrain;
import java.io.IOException;
import java.util.List;

/** Says on standard error how a drain is going: on one line of a terminal, or else with a line for each tenth. */
final class DrainWatcher {
    private final Console console;
    private final boolean terminal = ThisProcess.isTerminal(2);
    private String obstacle = "";
    private int mostGroups = 1;
    private int tenthsShown = -1;

    private DrainWatcher(Console console) {
        this.console = console;
    }

    static void await(Nodes nodes, List<String> names, Console console) throws IOException {
        try {
            nodes.awaitDeparture(names, new DrainWatcher(console)::show);
        } finally {
            console.showProgress("");
        }
    }

    private void show(DrainProgress progress) {
        if (!progress.getObstacle().isEmpty() && !progress.getObstacle().equals(obstacle)) {
            console.note("Waiting, because " + progress.getObstacle());
        }
        obstacle = progress.getObstacle();
        List<NodeDrain> nodes = progress.getNodesList();
        int groups = nodes.stream().mapToInt(NodeDrain::getGroups).sum();
        mostGroups = Math.max(mostGroups, groups);
        int percent = 100 * (mostGroups - groups) / mostGroups;
        String line = "%3d%% done; left: %s in %s, and %s"
                .formatted(
                        percent,
                        Units.size(nodes.stream()
                                .mapToLong(NodeDrain::getUsedBytes)
                                .sum()),
                        Units.count(groups, "placement group"),
                        Units.count(nodes.stream().mapToInt(NodeDrain::getSeats).sum(), "Raft seat"));
        if (terminal) {
            console.showProgress(line);
        } else if (percent / 10 > tenthsShown) {
            tenthsShown = percent / 10;
            console.note(line);
        }
    }
}
