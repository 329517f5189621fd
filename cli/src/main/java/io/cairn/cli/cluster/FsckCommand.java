package io.cairn.cli.cluster;

import static io.cairn.cli.console.Units.count;

import com.google.gson.JsonObject;
import io.cairn.cli.command.Session;
import io.cairn.cli.command.Subcommand;
import io.cairn.cli.console.Console;
import io.cairn.cli.console.Json;
import io.cairn.cli.os.RawText;
import io.cairn.client.Cairn;
import io.cairn.client.check.CheckOptions;
import io.cairn.client.check.CheckSummary;
import io.cairn.client.check.Finding;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.wire.ErrorCode;
import java.io.IOException;
import java.util.Locale;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        description = {
            "Check the namespace and every replica, and name the files that are damaged.",
            "It is for administrators, and safe while others write. The exit status is 1 if any file is damaged."
        },
        footer = "cairn fsck --data")
public final class FsckCommand extends Subcommand {
    @Option(names = "--data", description = "Also verify every checksum, and mend damaged copies")
    private boolean data;

    @Option(
            names = "--accept-loss",
            description = "Give up what no copy has: those bytes become zeros, for good. Run without it first")
    private boolean acceptLoss;

    @Option(names = "--json", description = "Print JSON")
    private boolean json;

    private boolean printedFinding;

    @Override
    protected void run(Session session) throws IOException {
        Cairn cairn = session.cairn();
        Console console = session.console();
        CheckOptions options = new CheckOptions(data, acceptLoss);
        if (acceptLoss) {
            session.ifInterruptedSay("The losses listed so far are accepted. Run it again for the rest.");
        }
        CheckSummary summary = cairn.check(options, finding -> {
            console.println(json ? nextElement() + toJson(finding) : inWords(finding));
            console.flush();
        });
        if (json) {
            console.println((printedFinding ? "" : "{\"findings\":[") + "],\"summary\":" + toJson(summary) + "}");
        } else {
            print(summary, console);
        }
        if (summary.damagedFiles() > 0) {
            console.flush();
            throw new CairnException(ErrorCode.EIO, advice(summary.damagedFiles()));
        }
    }

    /** Findings are printed as they come, since there may be more than memory holds. */
    private String nextElement() {
        String before = printedFinding ? "," : "{\"findings\":[";
        printedFinding = true;
        return before;
    }

    private void print(CheckSummary summary, Console console) {
        console.println("Checked %s and %s, %s checksums."
                .formatted(
                        count(summary.inodes(), "inode"),
                        count(summary.objects(), "object"),
                        data ? "with" : "without"));
        if (summary.degradedObjects() > 0) {
            console.println("Copies are missing for %s. 'cairn status' says why."
                    .formatted(count(summary.degradedObjects(), "object")));
        }
        if (summary.abandonedGroups() > 0) {
            console.println(
                    "Started %s again, empty.".formatted(count(summary.abandonedGroups(), "lost placement group")));
        }
        if (summary.lostGroups() > 0) {
            console.println("Nothing can be written to %s until the disks return, or 'cairn fsck --accept-loss' is run."
                    .formatted(count(summary.lostGroups(), "lost placement group")));
        }
        if (summary.damagedFiles() == 0) {
            console.println("No file is damaged.");
        }
    }

    private String advice(long files) {
        String damaged = count(files, "file") + (files == 1 ? " is" : " are") + " damaged. ";
        return acceptLoss
                ? damaged + "That loss was not accepted, as it may not be final. Start the nodes that are down."
                : damaged + "Bring back any nodes or disks that are down, or replace the files from a backup. Otherwise"
                        + " 'cairn fsck %s--accept-loss' turns what is lost into zeros."
                                .formatted(data ? "--data " : "");
    }

    private static String inWords(Finding finding) {
        String name = finding.path().isEmpty() ? "inode " + finding.inode() : pathOf(finding);
        String bytes = finding.length() == 0
                ? ""
                : " bytes " + finding.offset() + " to " + (finding.offset() + finding.length() - 1) + ":";
        return kindOf(finding) + " " + name + ":" + bytes + " " + finding.detail();
    }

    private static JsonObject toJson(Finding finding) {
        JsonObject json = new JsonObject();
        json.addProperty("kind", kindOf(finding));
        Json.addBytes(json, "path", finding.path().toByteArray());
        json.addProperty("inode", finding.inode());
        json.addProperty("offset", finding.offset());
        json.addProperty("length", finding.length());
        json.addProperty("detail", finding.detail());
        return json;
    }

    private static JsonObject toJson(CheckSummary summary) {
        JsonObject json = new JsonObject();
        json.addProperty("inodes", summary.inodes());
        json.addProperty("objects", summary.objects());
        json.addProperty("degradedObjects", summary.degradedObjects());
        json.addProperty("damagedFiles", summary.damagedFiles());
        json.addProperty("lostGroups", summary.lostGroups());
        json.addProperty("abandonedGroups", summary.abandonedGroups());
        return json;
    }

    private static String kindOf(Finding finding) {
        return finding.kind().name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    private static String pathOf(Finding finding) {
        return RawText.decode(finding.path().toByteArray());
    }
}
