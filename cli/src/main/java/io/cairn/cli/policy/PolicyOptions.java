package io.cairn.cli.policy;

import io.cairn.cli.console.Units;
import io.cairn.client.DirectoryPolicy;
import io.cairn.client.DirectoryPolicy.Part;
import java.time.Duration;
import java.util.function.BiFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The parts of a policy, as users type them. */
final class PolicyOptions {
    @Option(
            names = "--replicas",
            paramLabel = "N",
            description =
                    "Keep N copies of the data, each on a node of its own; or 'inherit', which goes for the code too")
    private @Nullable String replicas;

    @Option(
            names = "--erasure",
            paramLabel = "K+M",
            description =
                    "Keep quiet files as K data and M parity shards, such as 4+2, each on a node of its own; or 'none' or 'inherit'. --replicas alone turns it off too")
    private @Nullable String erasure;

    @Option(
            names = "--object-size",
            paramLabel = "SIZE",
            description =
                    "The size of the objects that files are cut into: a multiple of 64K, up to 800M; or 'inherit'")
    private @Nullable String objectSize;

    @Option(
            names = "--stripe",
            paramLabel = "UNIT,COUNT",
            description =
                    "Deal units of each file round COUNT objects, up to 256; or 'none' or 'inherit'. UNIT is a multiple of 64K"
                            + " that divides the object size")
    private @Nullable String stripe;

    @Option(
            names = "--trash",
            paramLabel = "DURATION",
            description =
                    "How long what is deleted from now on can be restored, such as 12h; 0 or 'off' deletes at once; or"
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

    /** Throws {@link IllegalArgumentException} at a value that makes no sense. */
    DirectoryPolicy change() {
        DirectoryPolicy change = DirectoryPolicy.NONE;
        change = set(change, Part.REDUNDANCY, replicas, PolicyOptions::withReplicas);
        change = set(change, Part.REDUNDANCY, erasure, PolicyOptions::withErasure);
        change = set(
                change, Part.OBJECT_SIZE, objectSize, (policy, text) -> policy.withObjectSize(Units.parseSize(text)));
        change = set(change, Part.STRIPE, stripe, PolicyOptions::withStripe);
        change = set(change, Part.TRASH, trash, PolicyOptions::withTrash);
        if (quota != null) {
            change = is(quota, "none") ? change.withoutQuota() : change.withQuota(limit(Units.parseSize(quota)));
        }
        if (maxFiles != null) {
            change = is(maxFiles, "none") ? change.withoutMaxFiles() : change.withMaxFiles(limit(count(maxFiles)));
        }
        return pin == null ? change : withPin(change, pin.strip());
    }

    private static DirectoryPolicy set(
            DirectoryPolicy policy,
            Part part,
            @Nullable String text,
            BiFunction<DirectoryPolicy, String, DirectoryPolicy> with) {
        if (text == null) {
            return policy;
        }
        return is(text, "inherit") ? policy.inheriting(part) : with.apply(policy, text.strip());
    }

    private static DirectoryPolicy withReplicas(DirectoryPolicy policy, String text) {
        if (!text.matches("[0-9]{1,9}")) {
            throw new IllegalArgumentException("'" + text + "' is not a number of replicas such as 3, or 'inherit'");
        }
        return policy.withReplicas(Integer.parseInt(text));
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

    private static DirectoryPolicy withTrash(DirectoryPolicy policy, String text) {
        return policy.withTrash(is(text, "off") ? Duration.ZERO : Units.parseDuration(text));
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
        if (is(text, "none")) {
            return policy.withoutStriping();
        }
        Matcher parts = Pattern.compile("([^,]+), *0*([1-9][0-9]{0,8})").matcher(text);
        if (!parts.matches()) {
            throw new IllegalArgumentException(
                    "'" + text + "' is not a stripe. Give a unit and a count from 1, such as 1M,8, or 'none'.");
        }
        return policy.withStripe(Units.parseSize(parts.group(1)), Integer.parseInt(parts.group(2)));
    }
}
