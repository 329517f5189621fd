package io.cairn.cli.watch;

import com.google.gson.JsonObject;
import io.cairn.cli.command.Session;
import io.cairn.cli.command.Subcommand;
import io.cairn.cli.console.Console;
import io.cairn.cli.console.Json;
import io.cairn.cli.console.Table;
import io.cairn.cli.console.Times;
import io.cairn.cli.console.Units;
import io.cairn.protocol.Limits;
import io.cairn.protocol.watch.Descriptions;
import io.cairn.protocol.watch.TraceIds;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.TraceStep;
import io.cairn.protocol.wire.WatchReply;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = {
            "Show the steps that each node took for a request, or for all of one client's.",
            "Ids are in error messages and slow operations, and any command prints its own with --trace. Only"
                    + " administrators may look them up."
        },
        footer = {"cairn --trace put report.pdf /", "cairn trace 9f3a61c2"})
public final class TraceCommand extends Subcommand {
    @Option(names = "--json", description = "Print JSON")
    private boolean json;

    @Parameters(paramLabel = "ID", description = "A request (9f3a61c2-17) or a client (9f3a61c2)")
    private String id = "";

    @Override
    protected void run(Session session) throws IOException {
        String wanted = TraceIds.format(parse(() -> TraceIds.parse(id)));
        WatchReply trace = session.cairn().monitor().trace(wanted);
        Console console = session.console();
        if (trace.getSilentCount() > 0) {
            console.note("Steps may be missing from " + String.join(", ", trace.getSilentList()) + ": no answer.");
        }
        if (trace.getStepsCount() == 0) {
            throw new IOException("no node has a record of " + wanted + ". It never arrived, or is too old. A busy"
                    + " node keeps only requests that were slow, failed, or came from a command with --trace.");
        }
        if (json) {
            console.println(toJson(trace).toString());
        } else {
            print(trace.getStepsList(), console);
        }
        if (trace.getStepsCount() == Limits.STEPS_PER_TRACE) {
            console.note("Only the first " + Limits.STEPS_PER_TRACE + " steps are shown.");
        }
    }

    private static void print(List<TraceStep> steps, Console console) {
        long start = steps.getFirst().getStartMicros();
        String user = steps.stream()
                .map(TraceStep::getUser)
                .filter(name -> !name.isEmpty())
                .findFirst()
                .map(name -> ", by " + name)
                .orElse("");
        console.println("From " + Times.local(Times.ofMicros(start)) + user + ". Times are in milliseconds.");
        try (Table table = new Table(console, "lrrllllrl", 2)) {
            table.row("REQUEST", "START", "TOOK", "NODE", "ROLE", "OPERATION", "SUBJECT", "BYTES", "RESULT");
            for (TraceStep step : steps) {
                table.row(
                        TraceIds.format(step.getId()),
                        Times.millis(step.getStartMicros() - start),
                        Times.millis(step.getNanos() / 1000),
                        step.getNode(),
                        roleOf(step),
                        step.getOperation(),
                        step.getSubject() == 0 ? "-" : Descriptions.subjectOf(step),
                        step.getBytes() == 0 ? "-" : Units.shortSize(step.getBytes()),
                        resultOf(step));
            }
        }
    }

    private static JsonObject toJson(WatchReply trace) {
        JsonObject json = new JsonObject();
        json.add("steps", Json.array(trace.getStepsList(), TraceCommand::toJson));
        json.add("silent", Json.array(trace.getSilentList()));
        return json;
    }

    private static JsonObject toJson(TraceStep step) {
        JsonObject json = new JsonObject();
        json.addProperty("request", TraceIds.format(step.getId()));
        json.addProperty("start", Times.ofMicros(step.getStartMicros()).toString());
        json.addProperty("nanos", step.getNanos());
        json.addProperty("node", step.getNode());
        json.addProperty("unit", step.getUnit());
        json.addProperty("role", roleOf(step));
        json.addProperty("operation", step.getOperation());
        json.addProperty("subject", Descriptions.subjectOf(step));
        json.addProperty("user", step.getUser());
        json.addProperty("bytes", step.getBytes());
        json.addProperty("result", resultOf(step));

        return json;
    }

    private static String roleOf(TraceStep step) {
        return step.getRole().name().toLowerCase(Locale.ROOT);
    }

    private static String resultOf(TraceStep step) {
        if (step.getRunning()) {
            return "running";
        }
        return step.getRefusal() == ErrorCode.ERROR_CODE_UNSPECIFIED
                ? "ok"
                : step.getRefusal().name();
    }
}
