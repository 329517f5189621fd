package io.cairn.system.fault;

import io.cairn.storage.chain.Incident;
import io.cairn.system.fault.rig.Machine;
import io.cairn.system.fault.rig.Rig;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;

/** How often the nodes have logged that they took each recovery path. */
record Evidence(List<String> lines) {
    static final String NEW_MANAGER = "now leads the manager";
    static final String RESTART = "starts afresh";

    static Evidence of(Rig rig) throws IOException {
        List<String> lines = new ArrayList<>();
        for (Machine machine : rig.machines()) {
            lines.addAll(Files.readAllLines(machine.log()));
        }
        return new Evidence(lines);
    }

    long count(String phrase) {
        return lines.stream().filter(line -> line.contains(phrase)).count();
    }

    long count(Incident incident) {
        return count(incident.name());
    }

    @Override
    public String toString() {
        StringBuilder table = new StringBuilder(row("In the nodes' logs", "Count"));
        table.append(row("node started", count(" listens on ")));
        table.append(row("restarted for space", count(RESTART)));
        table.append(row("blocks mended", count("Mended ")));
        table.append(row("manager elected", count(NEW_MANAGER)));
        for (Incident incident : Incident.values()) {
            if (incident != Incident.READ_WAITED) {
                table.append(row(incident, count(incident)));
            }
        }
        return table.append(row("errors", count(" SEVERE "))).toString();
    }

    private static String row(Object name, Object count) {
        return "%-20s %7s%n".formatted(name, count);
    }
}
