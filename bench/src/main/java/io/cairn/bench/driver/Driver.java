package io.cairn.bench.driver;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cairn.bench.rig.Processes;
import io.cairn.cli.bench.Crew;
import io.cairn.cli.bench.Result;
import io.cairn.cli.bench.Scale;
import io.cairn.cli.bench.Subject;
import io.cairn.cli.bench.Trial;
import io.cairn.cli.bench.Workbench;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.PrintStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Scanner;

/**
 * The process that puts load on one system. Each has its own, so that no system's libraries, garbage or compiled code
 * touch another's figures. An instance is the parent's end of the pipes, and {@link #serve} is the child's.
 */
public final class Driver {
    /** Marks an answer, since a profiler may write to standard output too. */
    private static final String ANSWER = "answer ";

    /** Where the trials keep their files. */
    public static final String DIRECTORY = "/bench";

    private final Process process;
    private final PrintStream requests;
    private final BufferedReader answers;

    /** Returns once the new process has written and synced a file. */
    public Driver(List<String> command, Scale scale, Processes servers) throws IOException {
        process = new ProcessBuilder(command)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        requests = new PrintStream(process.getOutputStream(), true, UTF_8);
        answers = process.inputReader(UTF_8);
        requests.println(scale.bytes() + " " + scale.files() + " " + scale.pipelinedFiles() + " " + scale.patience());
        requests.println(servers.all().size());
        servers.all().forEach(server -> requests.println(server.pid()));
        awaitAnswer();
    }

    public ProcessHandle process() {
        return process.toHandle();
    }

    public Result measure(Trial trial, Duration time) throws IOException {
        requests.println(trial.id() + " " + time);
        Scanner answer = new Scanner(awaitAnswer());
        return new Result(
                Double.parseDouble(answer.next()),
                answer.nextLong(),
                Double.parseDouble(answer.next()),
                Double.parseDouble(answer.next()));
    }

    /** Lets the process close its client, and waits for it. */
    public void finish() {
        requests.close();
        process.onExit().join();
    }

    /** Runs the trials that standard input asks for, until it ends. Closes the subject. */
    public static void serve(Subject subject) throws IOException {
        serve(subject, () -> {});
    }

    public static void serve(Subject subject, Runnable beforeTrial) throws IOException {
        Scanner in = new Scanner(System.in, UTF_8);
        Scale scale = new Scale(in.nextLong(), in.nextInt(), in.nextInt(), Duration.parse(in.next()));
        List<ProcessHandle> watched = new ArrayList<>(List.of(ProcessHandle.current()));
        for (int servers = in.nextInt(); servers > 0; servers--) {
            watched.add(ProcessHandle.of(in.nextLong()).orElseThrow());
        }
        try (subject;
                Crew crew = new Crew(new Processes(watched)::cpuTime)) {
            try (Subject.Output first = subject.create("/first")) {
                first.write(new byte[1]);
                first.sync();
            }
            System.out.println(ANSWER);
            subject.createDirectory(DIRECTORY);
            Workbench workbench = new Workbench(subject, DIRECTORY, scale, crew);
            while (in.hasNext()) {
                beforeTrial.run();
                Result result =
                        workbench.measure(Trial.select(List.of(in.next())).getFirst(), Duration.parse(in.next()));
                System.out.println(ANSWER + result.value() + " " + result.work() + " " + result.cpuSeconds() + " "
                        + result.tailMillis());
            }
        }
    }

    private String awaitAnswer() throws IOException {
        for (String line = answers.readLine(); line != null; line = answers.readLine()) {
            if (line.startsWith(ANSWER)) {
                return line.substring(ANSWER.length());
            }
            System.err.println(line);
        }
        throw new IOException("the client failed, as shown above. Run with --keep to see the servers' logs.");
    }
}
