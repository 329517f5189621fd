package io.cairn.cli.watch;

import com.google.gson.JsonObject;
import io.cairn.cli.command.Session;
import io.cairn.cli.command.Subcommand;
import io.cairn.cli.console.Console;
import io.cairn.cli.console.Json;
import io.cairn.cli.console.Table;
import io.cairn.cli.console.Times;
import io.cairn.cli.console.Units;
import io.cairn.protocol.wire.BalanceReport;
import io.cairn.protocol.wire.BalanceSettings;
import io.cairn.protocol.wire.BalanceStep;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = {
            "Show what the manager has done about load and why, or turn that off and on.",
            "A node's load is the weighted sum of the shares of its CPU, network and disk space that are in use.",
            "While it is off, repairs and drains go on, and so do moves from disks that are nearly full."
        },
        footer = "cairn balance --threshold 0.7")
public final class BalanceCommand extends Subcommand {
    private static final int LATEST = 20;

    @Parameters(paramLabel = "on|off", arity = "0..1", description = "Turn balancing on or off")
    private @Nullable String state;

    @Option(names = "--cpu", paramLabel = "WEIGHT", description = "Set the weight of CPU, from 0 to 1 (at first 1)")
    private @Nullable String cpu;

    @Option(names = "--network", paramLabel = "WEIGHT", description = "Set the weight of the network (at first 1)")
    private @Nullable String network;

    @Option(names = "--disk", paramLabel = "WEIGHT", description = "Set the weight of disk space (at first 0.2)")
    private @Nullable String disk;

    @Option(
            names = "--threshold",
            paramLabel = "LOAD",
            description = "Set the load from which a node is overloaded, such as 0.7 or 70%% (at first 0.8)")
    private @Nullable String threshold;

    @Option(
            names = "--link-speed",
            paramLabel = "SPEED|auto",
            description =
                    "Set what a link carries if it is slower than it says: 100M (bytes a second) or 1Gbit (at first auto)")
    private @Nullable String linkSpeed;

    @Option(names = "--all", description = "Show all the steps that are kept, not only the last 20")
    private boolean all;

    @Option(names = "--json", description = "Print JSON, with all the steps that are kept")
    private boolean json;

    @Override
    protected void run(Session session) throws IOException {
        BalanceSettings changes = parse(this::changes);
        BalanceReport report = session.cairn().balancing().adjust(changes);
        Console console = session.console();
        if (json) {
            console.println(toJson(report).toString());
            return;
        }
        print(report.getSettings(), console);
        if (changes.equals(BalanceSettings.getDefaultInstance())) {
            print(report.getStepsList(), console);
        }
    }

    private BalanceSettings changes() {
        BalanceSettings.Builder changes = BalanceSettings.newBuilder();
        Optional.ofNullable(state).map(BalanceCommand::parseState).ifPresent(changes::setOn);
        Optional.ofNullable(cpu).map(BalanceCommand::parseShare).ifPresent(changes::setCpuWeight);
        Optional.ofNullable(network).map(BalanceCommand::parseShare).ifPresent(changes::setNetworkWeight);
        Optional.ofNullable(disk).map(BalanceCommand::parseShare).ifPresent(changes::setDiskWeight);
        Optional.ofNullable(threshold).map(BalanceCommand::parseShare).ifPresent(changes::setThreshold);
        Optional.ofNullable(linkSpeed).map(BalanceCommand::parseSpeed).ifPresent(changes::setLinkSpeed);
        return changes.build();
    }

    private static boolean parseState(String text) {
        return switch (text.strip().toLowerCase(Locale.ROOT)) {
            case "on" -> true;
            case "off" -> false;
            default -> throw new IllegalArgumentException("'" + text + "' is neither on nor off");
        };
    }

    private static double parseShare(String text) {
        String number = text.strip();
        if (number.matches("([0-9]+\\.?[0-9]*|\\.[0-9]+) ?%?")) {
            double share = Double.parseDouble(number.replace("%", "")) / (number.endsWith("%") ? 100 : 1);
            if (share <= 1) {
                return share;
            }
        }
        throw new IllegalArgumentException("'" + text + "' is not a share from 0 to 1, such as 0.7 or 70%");
    }

    private static long parseSpeed(String text) {
        return text.strip().equalsIgnoreCase("auto") ? 0 : Units.parseSpeed(text);
    }

    private static void print(BalanceSettings settings, Console console) {
        try (Table table = new Table(console, "ll", 2)) {
            table.row("Balancing:", settings.getOn() ? "on" : "off");
            table.row(
                    "Weights:",
                    "CPU %s, network %s, disk %s"
                            .formatted(settings.getCpuWeight(), settings.getNetworkWeight(), settings.getDiskWeight()));
            table.row("Threshold:", settings.getThreshold());
            if (settings.getLinkSpeed() > 0) {
                table.row("Links:", Units.size(settings.getLinkSpeed()) + "/s");
            }
        }
    }

    private void print(List<BalanceStep> steps, Console console) {
        if (steps.isEmpty()) {
            console.println("");
            console.println("No steps so far. 'cairn status' shows each node's load.");
        }
        for (BalanceStep step : steps.subList(all ? 0 : Math.max(0, steps.size() - LATEST), steps.size())) {
            console.println("");
            console.println("%s  Step %s: %s"
                    .formatted(Times.local(Times.ofMicros(step.getTimeMicros())), step.getNumber(), step.getAction()));
            console.println("  Reason: " + step.getReason());
            console.println("  Effect: " + (step.getEffect().isEmpty() ? "not known yet" : step.getEffect()));
        }
    }

    private static JsonObject toJson(BalanceReport report) {
        BalanceSettings settings = report.getSettings();
        JsonObject weights = new JsonObject();
        weights.addProperty("cpu", settings.getCpuWeight());
        weights.addProperty("network", settings.getNetworkWeight());
        weights.addProperty("disk", settings.getDiskWeight());

        JsonObject json = new JsonObject();
        json.addProperty("on", settings.getOn());
        json.add("weights", weights);
        json.addProperty("threshold", settings.getThreshold());
        json.addProperty("linkSpeed", settings.getLinkSpeed() == 0 ? null : settings.getLinkSpeed());
        json.add("steps", Json.array(report.getStepsList(), BalanceCommand::toJson));
        return json;
    }

    private static JsonObject toJson(BalanceStep step) {
        JsonObject json = new JsonObject();
        json.addProperty("number", step.getNumber());
        json.addProperty("time", Times.ofMicros(step.getTimeMicros()).toString());
        json.addProperty("action", step.getAction());
        json.addProperty("reason", step.getReason());
        json.addProperty("effect", step.getEffect().isEmpty() ? null : step.getEffect());
        json.addProperty("gauge", step.getGauge());
        json.addProperty("before", step.getBefore());
        json.addProperty("after", step.hasAfter() ? step.getAfter() : null);
        return json;
    }
}
