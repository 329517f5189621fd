package io.cairn.system.release;

import io.cairn.system.release.Lab.Host;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** An operator who types what follows each prompt of the guide, on the machine that it names. */
final class Guide {
    static final String NODE_OUTPUT = "node.out";

    private static final Path PAGE = Path.of("../docs/operating.md");
    private static final Pattern STEP = Pattern.compile("(\\w+)[$#] (.*?)( &)?");

    /** A command that was left running. */
    record Job(String command, Process process) {}

    final Map<String, Job> jobs = new HashMap<>();

    private final Deque<String> tokens = new ArrayDeque<>();
    private final Lab lab;
    private final Map<String, Host> hosts;

    Guide(Lab lab, Map<String, Host> hosts) {
        this.lab = lab;
        this.hosts = hosts;
    }

    void follow() throws IOException, InterruptedException {
        lab.switchRoom.run("ln -s " + Archive.FILE);
        // The machines have no sshd, and one /etc. So scp is a copy, and the client's /etc is in its home.
        lab.switchRoom.run("""
                printf '#!/bin/sh\\nexec cp "$1" "${2#*:}"\\n' >/usr/local/bin/scp && chmod +x /usr/local/bin/scp
                """);
        for (String line : Files.readAllLines(PAGE)) {
            Matcher step = STEP.matcher(line);
            if (step.matches()) {
                type(step.group(1), fillIn(step.group(2)), step.group(3) != null);
            }
        }
    }

    private String fillIn(String command) {
        String filled = command.replace("VERSION", Archive.VERSION).replace("/etc/", hosts.get("client").home + "/");
        return filled.contains("TOKEN") ? filled.replace("TOKEN", tokens.remove()) : filled;
    }

    private void type(String machine, String command, boolean background) throws IOException, InterruptedException {
        Host host = machine.equals("all") ? lab.switchRoom : hosts.get(machine);
        if (background) {
            jobs.put(machine, new Job(command, host.start(command, NODE_OUTPUT)));
            return;
        }
        String output = host.run(command);
        if (command.startsWith("cairn invite")) {
            tokens.addAll(output.lines().toList());
        }
    }
}
