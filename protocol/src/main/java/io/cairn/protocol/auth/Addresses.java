package io.cairn.protocol.auth;

import static java.util.stream.Collectors.joining;

import io.netty.util.NetUtil;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.Arrays;
import java.util.List;

/** Nodes' addresses as text. A host's name stays a name, so that it follows the node. */
public final class Addresses {
    private Addresses() {}

    /** Throws {@link IllegalArgumentException} at anything but HOST:PORT. */
    public static InetSocketAddress parse(String text) {
        URI uri = URI.create("cairn://" + text);
        if (uri.getHost() == null || uri.getPort() < 0) {
            throw new IllegalArgumentException("'" + text + "' is not HOST:PORT");
        }
        return new InetSocketAddress(uri.getHost(), uri.getPort());
    }

    static List<InetSocketAddress> parseAll(String text) {
        return Arrays.stream(text.split("[,\\s]+")).map(Addresses::parse).toList();
    }

    static String print(InetSocketAddress address) {
        return NetUtil.toSocketAddressString(address.getHostString(), address.getPort());
    }

    static String printAll(List<InetSocketAddress> addresses) {
        return addresses.stream().map(Addresses::print).collect(joining(" "));
    }
}
