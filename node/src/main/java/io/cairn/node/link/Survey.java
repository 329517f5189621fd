package io.cairn.node.link;

import io.cairn.protocol.transport.Dialer;
import io.cairn.protocol.transport.Endpoint;
import io.cairn.protocol.wire.GetRoster;
import io.cairn.protocol.wire.Node;
import io.cairn.protocol.wire.NodeRequest;
import io.cairn.protocol.wire.Roster;
import io.cairn.protocol.wire.Service;
import io.netty.channel.EventLoop;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * Asks other nodes for their rosters while there is no manager. That finds the manager's members, and shows whether
 * others have seen this node further on than its own files are, which it must know before it votes.
 *
 * <p>Each question says where its sender is. So after nodes have changed address, it is enough that one of any two can
 * still find the other.
 */
final class Survey {
    private static final Duration TIMEOUT = Duration.ofSeconds(1);
    private static final Duration EAGER_PAUSE = Duration.ofMillis(50);
    private static final Duration PAUSE = Duration.ofSeconds(1);
    /** Any founder may be the only one to know that the cluster exists already, so each gets time to say so. */
    private static final Duration FOUNDER_WAIT = Duration.ofSeconds(3);

    private final CompletableFuture<Void> informed = new CompletableFuture<>();
    private final Set<Endpoint> answering = new HashSet<>();
    private final Set<Endpoint> silent = new HashSet<>();
    /** Those that were asked back in this round, so that two nodes do not ask each other without end. */
    private final Set<Endpoint> asked = new HashSet<>();

    private final long startedAt = System.nanoTime();
    private final EventLoop loop;
    private final Dialer dialer;
    private final Peers peers;
    private final ManagerCalls manager;
    private final Node self;
    private final List<InetSocketAddress> contacts;
    private int turn;

    Survey(
            EventLoop loop,
            Dialer dialer,
            Peers peers,
            ManagerCalls manager,
            Node self,
            List<InetSocketAddress> contacts) {
        this.loop = loop;
        this.dialer = dialer;
        this.peers = peers;
        this.manager = manager;
        this.self = self;
        this.contacts = contacts;
    }

    /** Completes once enough nodes have answered for the roster to be acted on. */
    CompletableFuture<Void> start() {
        loop.execute(this::round);
        return informed;
    }

    /** Answers another node's survey. A node that has lost the manager asks back, where the caller is new to it. */
    Roster answer(Node caller) {
        if (!manager.isConnected() && !caller.getName().isEmpty()) {
            Endpoint source = endpointOf(caller);
            // Two processes may have one name, so an address that still answers is not given up.
            peers.locate(caller.getName())
                    .map(Survey::endpointOf)
                    .filter(known -> known.equals(source) || silent.contains(known))
                    .ifPresent(_ -> peers.redirect(caller));
            if (asked.add(source)) {
                var _ = ask(source);
            }
        }
        return peers.roster();
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Each round schedules the next, however its calls end.
    private void round() {
        asked.clear();
        seekAbsent();
        Stream<Endpoint> targets = Stream.concat(
                contacts.stream().map(address -> Endpoint.of(address, Service.SERVICE_NODE, 0)),
                peers.managers().stream().map(Survey::endpointOf));
        boolean needed = !informed.isDone() || !manager.isConnected();
        CompletableFuture.allOf(targets.distinct()
                        .filter(target -> needed && !target.equals(endpointOf(self)))
                        .map(this::ask)
                        .toArray(CompletableFuture[]::new))
                .whenComplete((_, _) -> {
                    if (hasHeardEnough()) {
                        informed.complete(null);
                    }
                    Duration pause = informed.isDone() ? PAUSE : EAGER_PAUSE;
                    loop.schedule(this::round, pause.toMillis(), TimeUnit.MILLISECONDS);
                });
    }

    /** The manager's members call on one node in each round that may not know where they are. */
    private void seekAbsent() {
        if (peers.managers().stream().noneMatch(node -> node.getName().equals(self.getName()))) {
            return;
        }
        List<Node> absent = peers.roster().getNodesList().stream()
                .filter(node -> !node.getName().equals(self.getName()))
                .filter(node -> !node.getUp() || !manager.isConnected())
                .toList();
        if (!absent.isEmpty()) {
            turn = (turn + 1) % absent.size();
            var _ = ask(endpointOf(absent.get(turn)));
        }
    }

    private CompletableFuture<Roster> ask(Endpoint target) {
        NodeRequest request = NodeRequest.newBuilder()
                .setGetRoster(GetRoster.newBuilder().setCaller(self))
                .build();
        return dialer.call(target, request, Roster.parser(), TIMEOUT).whenComplete((roster, failure) -> {
            if (failure == null) {
                silent.remove(target);
                answering.add(target);
                peers.offer(roster);
            } else {
                answering.remove(target);
                silent.add(target);
            }
        });
    }

    /** Whether the node answered when it was last asked; as the roster has it, if it never was. */
    boolean seemsUp(Node node) {
        return answers(node) || (node.getUp() && !silent.contains(endpointOf(node)));
    }

    private boolean answers(Node node) {
        return node.getName().equals(self.getName()) || answering.contains(endpointOf(node));
    }

    private boolean hasHeardEnough() {
        List<Node> managers = peers.managers();
        long heard = managers.stream().filter(this::answers).count();
        boolean founding = peers.roster().getEpoch() == 0 && System.nanoTime() - startedAt < FOUNDER_WAIT.toNanos();
        return heard > managers.size() / 2 && (heard == managers.size() || !founding);
    }

    private static Endpoint endpointOf(Node node) {
        return Endpoint.of(node, Service.SERVICE_NODE, 0);
    }
}
