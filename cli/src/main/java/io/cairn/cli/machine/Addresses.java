package io.cairn.cli.machine;

import static java.util.stream.Collectors.joining;

import io.netty.handler.ipfilter.IpFilterRuleType;
import io.netty.handler.ipfilter.IpSubnetFilterRule;
import io.netty.util.NetUtil;
import java.io.IOException;
import java.net.BindException;
import java.net.DatagramSocket;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.ServerSocket;
import java.net.SocketException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads addresses as operators give them, and finds this machine's own. */
final class Addresses {
    private Addresses() {}

    /** Reads {@code HOST} or {@code HOST:PORT}. */
    static InetSocketAddress parse(String text, int defaultPort) throws IOException {
        boolean bareIpv6 = NetUtil.isValidIpV6Address(text) && !text.startsWith("[");
        URI uri = uriOf(bareIpv6 ? "[" + text + "]" : text)
                .orElseThrow(() -> new IllegalArgumentException("'" + text + "' is not HOST or HOST:PORT"));
        InetSocketAddress address =
                new InetSocketAddress(uri.getHost(), uri.getPort() < 0 ? defaultPort : uri.getPort());
        if (address.isUnresolved()) {
            throw new IOException("no host is named " + uri.getHost() + ". Check the name, or give an IP address.");
        }
        return address;
    }

    /** As {@link #parse}, for an address to listen on. A network, such as {@code 10.0.0.0/24}, stands for ours in it. */
    static InetSocketAddress parseOwn(String text, int defaultPort) throws IOException {
        if (text.contains("/")) {
            return new InetSocketAddress(ownIn(text), defaultPort);
        }
        InetSocketAddress address = parse(text, defaultPort);
        String host = address.getHostString();
        if (address.getAddress().isAnyLocalAddress()) {
            throw new IOException("other machines cannot find a node at " + host + ". Give one address. " + choices());
        }
        boolean meantLoopback = host.equals("localhost") || NetUtil.createByteArrayFromIpAddressString(host) != null;
        if (address.getAddress().isLoopbackAddress() && !meantLoopback) {
            throw new IOException("on this machine %s means %s, which no other can reach. Give an IP address. %s"
                    .formatted(host, NetUtil.toAddressString(address.getAddress()), choices()));
        }
        return address;
    }

    static boolean isLoopback(InetSocketAddress address) {
        return !address.isUnresolved() && address.getAddress().isLoopbackAddress();
    }

    /** The address that this machine sends from to reach a cluster's nodes. */
    static InetAddress towards(List<InetSocketAddress> nodes) throws IOException {
        for (InetSocketAddress node : nodes) {
            // This only looks up the route, and sends nothing.
            try (DatagramSocket socket = new DatagramSocket()) {
                socket.connect(node);
                return socket.getLocalAddress();
            } catch (SocketException unreachable) {
                // Another of the nodes may be on a network of ours.
            }
        }
        throw new IOException("this machine has no route to the cluster at %s. Check its network. %s"
                .formatted(nodes.stream().map(NetUtil::toSocketAddressString).collect(joining(", ")), choices()));
    }

    /** This machine's only address, or else its only one on the interface of the default route. */
    static InetAddress primary(@Nullable InetAddress excepted) throws IOException {
        List<InetAddress> candidates = new ArrayList<>(own());
        candidates.remove(excepted);
        if (candidates.stream().anyMatch(Inet4Address.class::isInstance)) {
            candidates.removeIf(address -> !(address instanceof Inet4Address));
        }
        if (candidates.size() > 1) {
            candidates.retainAll(onDefaultRoute());
        }
        if (candidates.size() != 1) {
            throw new IOException("say with --address where other machines reach this one. " + choices());
        }
        return candidates.getFirst();
    }

    /** The options are those that an error suggests. */
    static void requireFree(InetSocketAddress address, String addressOption, String portOption) throws IOException {
        if (address.isUnresolved()
                || !(address.getAddress().isLoopbackAddress()
                        || NetworkInterface.getByInetAddress(address.getAddress()) != null)) {
            throw new IOException("%s is not an address of this machine. Give another with %s. %s"
                    .formatted(address.getHostString(), addressOption, choices()));
        }
        try (ServerSocket probe = new ServerSocket()) {
            probe.setReuseAddress(true);
            probe.bind(address);
        } catch (BindException e) {
            throw new IOException(
                    "cannot listen on %s (%s). Free the port, or choose another with %s."
                            .formatted(NetUtil.toSocketAddressString(address), e.getMessage(), portOption),
                    e);
        }
    }

    private static Optional<URI> uriOf(String text) {
        try {
            return Optional.of(URI.create("cairn://" + text))
                    .filter(uri -> uri.getHost() != null && uri.getPath().isEmpty() && uri.getPort() != 0);
        } catch (IllegalArgumentException malformed) {
            return Optional.empty();
        }
    }

    private static InetAddress ownIn(String network) throws IOException {
        String[] parts = network.split("/", -1);
        if (parts.length != 2 || !parts[1].matches("[0-9]{1,3}")) {
            throw new IllegalArgumentException("'" + network + "' is not a network such as 10.0.0.0/24");
        }
        var rule = new IpSubnetFilterRule(
                InetAddress.ofLiteral(parts[0]), Integer.parseInt(parts[1]), IpFilterRuleType.ACCEPT);
        List<InetAddress> inside = own().stream()
                .filter(address -> rule.matches(new InetSocketAddress(address, 0)))
                .toList();
        if (inside.size() != 1) {
            throw new IOException("this machine has %s in %s. Give the address itself. %s"
                    .formatted(inside.isEmpty() ? "no address" : "several addresses", network, choices()));
        }
        return inside.getFirst();
    }

    /** Those that other machines may be able to reach, without the interface that Java attaches to IPv6 ones. */
    private static List<InetAddress> own() throws IOException {
        List<InetAddress> own = new ArrayList<>();
        for (NetworkInterface device : NetworkInterface.networkInterfaces().toList()) {
            for (InetAddress address : device.inetAddresses().toList()) {
                if (device.isUp() && !address.isLoopbackAddress() && !address.isLinkLocalAddress()) {
                    own.add(InetAddress.getByAddress(address.getAddress()));
                }
            }
        }
        return own;
    }

    private static List<InetAddress> onDefaultRoute() throws IOException {
        for (String route : Files.readAllLines(Path.of("/proc/net/route"))) {
            // The interface comes first, and the mask eighth.
            String[] fields = route.split("\\s+", -1);
            NetworkInterface device = fields[7].equals("00000000") ? NetworkInterface.getByName(fields[0]) : null;
            if (device != null) {
                return device.inetAddresses().toList();
            }
        }
        return List.of();
    }

    private static String choices() throws IOException {
        List<InetAddress> own = own();
        return own.isEmpty()
                ? "It has no address but loopback."
                : own.stream().map(NetUtil::toAddressString).sorted().collect(joining(", ", "It has ", "."));
    }
}
