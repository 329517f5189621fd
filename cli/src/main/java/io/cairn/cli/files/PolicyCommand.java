package io.cairn.cli.files;

import com.google.gson.JsonObject;
import io.cairn.cli.command.Session;
import io.cairn.cli.command.Subcommand;
import io.cairn.cli.console.Console;
import io.cairn.cli.console.Table;
import io.cairn.cli.console.Units;
import io.cairn.client.Cairn;
import io.cairn.client.CairnPath;
import io.cairn.client.DirectoryPolicy;
import java.io.IOException;
import java.time.Duration;
import java.util.OptionalLong;
import java.util.function.LongFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = {
            "Show or set how files below a directory are stored, kept and limited.",
            "What a directory does not set, it inherits. Files that exist follow a change in the background. If PATH is a file, the layout that it has now is shown."
        },
        footer = "cairn policy /videos --stripe 1M,8")
public final class PolicyCommand extends Subcommand {
    @Option(
            names = "--replicas",
            paramLabel = "N",
            description = "Keep N copies of the data, each on a node of its own")
    private @Nullable Integer replicas;

    @Option(
            names = "--erasure",
            paramLabel = "K+M",
            description =
                    "Keep quiet files as K data and M parity shards, such as 4+2, each on a node of its own; or 'none'. --replicas alone turns it off too")
    private @Nullable String erasure;

    @Option(
            names = "--object-size",
            paramLabel = "SIZE",
            description = "The size of the objects that files are cut into: a multiple of 64K, up to 800M")
    private @Nullable String objectSize;

    @Option(
            names = "--stripe",
            paramLabel = "UNIT,COUNT",
            description = "Deal units of each file round COUNT objects, up to 256; or 'none'. UNIT is a multiple of 64K"
                    + " that divides the object size")
    private @Nullable String stripe;

    @Option(
            names = "--trash",
            paramLabel = "DURATION",
            description = "How long what is deleted from now on can be restored, such as 12h; 0 deletes at once; or"
                    + " 'inherit'")
    private @Nullable String trash;

    @Option(
            names = "--quota",
            paramLabel = "SIZE",
            description = "The most that the tree may hold, with its trash; or 'none'. For administrators")
    private @Nullable String quota;

    @Option(
            names = "--max-files",
            paramLabel = "N",
            description = "The most files and directories that the tree may hold, with its trash; or 'none'. For"
                    + " administrators")
    private @Nullable String maxFiles;

    @Option(
            names = "--pin",
            paramLabel = "SHARD",
            description = "Keep the tree's names in this metadata shard, whatever its load; or 'none'. Shards are"
                    + " numbered from 1, and the next number creates one. For administrators")
    private @Nullable String pin;

    @Option(names = "--wait", description = "Return only when the files that exist follow the policy")
    private boolean waits;

    @Option(names = "--json", description = "Print JSON")
    private boolean json;

    @Parameters(paramLabel = "PATH", description = "A directory, or a file to show")
    private CairnPath path = CairnPath.ROOT;

    @Override
    protected void run(Session session) throws IOException {
        DirectoryPolicy change = parse(this::change);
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

    private DirectoryPolicy change() {
        DirectoryPolicy change = DirectoryPolicy.NONE;
        if (replicas != null) {
            change = change.withReplicas(replicas);
        }
        if (erasure != null) {
            change = withErasure(change, erasure.strip());
        }
        if (objectSize != null) {
            change = change.withObjectSize(Units.parseSize(objectSize));
        }
        if (trash != null) {
            change = is(trash, "inherit") ? change.withInheritedTrash() : change.withTrash(Units.parseDuration(trash));
        }
        if (quota != null) {
            change = is(quota, "none") ? change.withoutQuota() : change.withQuota(limit(Units.parseSize(quota)));
        }
        if (maxFiles != null) {
            change = is(maxFiles, "none") ? change.withoutMaxFiles() : change.withMaxFiles(limit(count(maxFiles)));
        }
        if (pin != null) {
            change = withPin(change, pin.strip());
        }
        return stripe == null ? change : withStripe(change, stripe.strip());
    }

    private static boolean is(String text, String word) {
        return text.strip().equalsIgnoreCase(word);
    }

    private static long count(String text) {
        if (!text.strip().matches("[0-9]{1,18}")) {
            throw new IllegalArgumentException("'" + text + "' is not a number of files such as 100000, or 'none'");
        }
        return Long.parseLong(text.strip());
    }

    private static long limit(long value) {
        if (value == 0) {
            throw new IllegalArgumentException("A quota is at least 1. Give 'none' to remove it.");
        }
        return value;
    }

    static DirectoryPolicy withPin(DirectoryPolicy policy, String text) {
        if (is(text, "none")) {
            return policy.withoutPin();
        }
        if (!text.matches("0*[1-9][0-9]{0,8}")) {
            throw new IllegalArgumentException("'" + text
                    + "' is not a shard. Give its number, from 1, or 'none'. 'cairn status' lists the shards.");
        }
        return policy.withPin(Integer.parseInt(text));
    }

    static DirectoryPolicy withErasure(DirectoryPolicy policy, String text) {
        if (is(text, "none")) {
            return policy.withoutErasure();
        }
        Matcher parts = Pattern.compile("([0-9]{1,9}) *\\+ *([0-9]{1,9})").matcher(text);
        if (!parts.matches()) {
            throw new IllegalArgumentException("'" + text
                    + "' is not a code. Give the numbers of data and parity shards, such as 4+2, or 'none'.");
        }
        return policy.withErasure(Integer.parseInt(parts.group(1)), Integer.parseInt(parts.group(2)));
    }

    static DirectoryPolicy withStripe(DirectoryPolicy policy, String text) {
        if (text.equalsIgnoreCase("none")) {
            return policy.withoutStriping();
        }
        Matcher parts = Pattern.compile("([^,]+), *0*([1-9][0-9]{0,8})").matcher(text);
        if (!parts.matches()) {
            throw new IllegalArgumentException(
                    "'" + text + "' is not a stripe. Give a unit and a count from 1, such as 1M,8, or 'none'.");
        }
        return policy.withStripe(Units.parseSize(parts.group(1)), Integer.parseInt(parts.group(2)));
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
        Descriptions.addBytes(json, "path", path.toBytes());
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
