package io.cairn.cli.machine;

import io.cairn.cli.command.Session;
import io.cairn.cli.command.Subcommand;
import io.cairn.cli.console.Console;
import io.cairn.cli.console.Units;
import io.cairn.protocol.auth.JoinToken;
import java.io.IOException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        description = {
            "Print a token with which one more machine can join.",
            "A token works once. Whoever uses it gets full access to the cluster, so pass it on in private."
        },
        footer = {"cairn invite --count 2 --expires 30m", "cairn invite --withdraw-all"})
public final class InviteCommand extends Subcommand {
    private static final int MAX_COUNT = 100;

    @Option(names = "--count", paramLabel = "N", description = "Print so many tokens, one to a line (default: 1)")
    private int count = 1;

    @Option(names = "--expires", paramLabel = "DURATION", description = "How long a token works (default: 1h)")
    private Duration lifetime = Duration.ofHours(1);

    @Option(names = "--withdraw", paramLabel = "TOKEN", description = "Instead, end a token that has not been used")
    private @Nullable String withdrawn;

    @Option(names = "--withdraw-all", description = "Instead, end all tokens that have not been used")
    private boolean withdrawsAll;

    @Override
    protected void run(Session session) throws IOException {
        String text = withdrawn;
        if (text != null) {
            JoinToken token = parse(() -> JoinToken.parse(text));
            session.cairn().users().withdraw(token);
            session.console().note("The token no longer works.");
        }
        if (withdrawsAll) {
            session.cairn().users().withdrawAll();
            session.console().note("No token that was unused works any longer.");
        }
        if (text == null && !withdrawsAll) {
            invite(session);
        }
    }

    private void invite(Session session) throws IOException {
        if (count < 1 || count > MAX_COUNT) {
            throw wrongUsage("the count must be from 1 to " + MAX_COUNT);
        }
        Console console = session.console();
        Machine machine = Machine.here();
        if (session.options().credential().toAbsolutePath().normalize().equals(machine.credential())
                && machine.config().isPresent()
                && !machine.isRunning()) {
            console.note("This machine's node is not running; 'cairn node run' starts it. Waiting for the cluster.");
        }
        boolean reachable = false;
        for (int i = 0; i < count; i++) {
            JoinToken token = session.cairn().users().invite(lifetime);
            reachable |= !token.nodes().stream().allMatch(Addresses::isLoopback);
            console.println(token.text());
        }
        console.flush();
        console.note("Next, within %s, on %s:"
                .formatted(
                        Units.duration(lifetime),
                        count == 1 ? "the new machine" : "each new machine, with a token of its own"));
        console.note("  cairn node run --join TOKEN [--rack NAME] [--disk DIR]...");
        if (!reachable) {
            console.note("The cluster listens on loopback, so only nodes on its own machine can join.");
        }
    }
}
