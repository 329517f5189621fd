package io.cairn.cli.policy;

import com.google.gson.JsonObject;
import io.cairn.cli.command.Session;
import io.cairn.cli.command.Subcommand;
import io.cairn.cli.console.Console;
import io.cairn.cli.console.Json;
import io.cairn.cli.console.Table;
import io.cairn.cli.console.Units;
import io.cairn.client.Cairn;
import io.cairn.client.CairnPath;
import io.cairn.client.DirectoryPolicy;
import java.io.IOException;
import java.time.Duration;
import java.util.OptionalLong;
import java.util.function.LongFunction;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = {
            "Show or set how files below a directory are stored, kept and limited.",
            "What a directory does not set, it inherits. Files that exist follow a change in the background. If PATH is a file, the layout that it has now is shown."
        },
        footer = "cairn policy /videos --stripe 1M,8")
public final class PolicyCommand extends Subcommand {
    @Mixin
    private PolicyOptions options = new PolicyOptions();

    @Option(names = "--wait", description = "Return only when the files that exist follow the policy")
    private boolean waits;

    @Option(names = "--json", description = "Print JSON")
    private boolean json;

    @Parameters(paramLabel = "PATH", description = "A directory, or a file to show")
    private CairnPath path = CairnPath.ROOT;

    @Override
    protected void run(Session session) throws IOException {
        DirectoryPolicy change = parse(options::change);
        Cairn cairn = session.cairn();
        DirectoryPolicy policy =
                change.equals(DirectoryPolicy.NONE) ? cairn.policy(path) : cairn.setPolicy(path, change);
        RelayoutReport relayout = waits
                ? RelayoutReport.await(cairn, path, session.console())
                : new RelayoutReport(cairn.relayoutProgress(path));
        if (waits) {
            policy = cairn.policy(path); // A file's has just changed.
        }
        if (json) {
            JsonObject shown = toJson(policy);
            shown.add("relayout", relayout.toJson());
            session.console().println(shown.toString());
        } else {
            print(policy, relayout, session.console());
        }
        if (waits) {
            relayout.requireComplete();
        }
    }

    private static void print(DirectoryPolicy policy, RelayoutReport relayout, Console console) {
        DirectoryPolicy.Stripe stripe = policy.stripe().orElseThrow();
        try (Table table = new Table(console, "ll", 1)) {
            table.row("Replicas:", String.valueOf(policy.replicas().orElseThrow()));
            table.row("Erasure code:", policy.erasure().map(String::valueOf).orElse("none"));
            table.row("Object size:", Units.size(policy.objectSize().orElseThrow()));
            table.row(
                    "Stripe:",
                    stripe.count() == 1
                            ? "none"
                            : "units of " + Units.size(stripe.unit()) + " over " + stripe.count() + " objects");
            Duration kept = policy.trash().orElseThrow();
            table.row("Trash:", kept.isZero() ? "off" : Units.duration(kept));
            table.row("Quota:", shown(policy.quota(), Units::size));
            table.row("Max files:", shown(policy.maxFiles(), Long::toString));
            policy.pin().ifPresent(shard -> table.row("Pinned to:", "shard " + shard));
            relayout.addTo(table);
        }
    }

    private static String shown(OptionalLong limit, LongFunction<String> format) {
        return limit.isPresent() ? format.apply(limit.getAsLong()) : "none";
    }

    private JsonObject toJson(DirectoryPolicy policy) {
        DirectoryPolicy.Stripe stripe = policy.stripe().orElseThrow();
        JsonObject json = new JsonObject();
        Json.addBytes(json, "path", path.toBytes());
        json.addProperty("replicas", policy.replicas().orElseThrow());
        policy.erasure().ifPresent(code -> json.addProperty("erasure", code.toString()));
        json.addProperty("objectSize", policy.objectSize().orElseThrow());
        json.addProperty("stripeUnit", stripe.unit());
        json.addProperty("stripeCount", stripe.count());
        json.addProperty("trashSeconds", policy.trash().orElseThrow().toSeconds());
        policy.quota().ifPresent(bytes -> json.addProperty("quotaBytes", bytes));
        policy.maxFiles().ifPresent(files -> json.addProperty("maxFiles", files));
        policy.pin().ifPresent(shard -> json.addProperty("pin", shard));
        return json;
    }
}
