package io.cairn.cli.local;

import static io.cairn.node.NodeConfig.DASHBOARD_OFFSET;

import java.io.IOException;
import java.net.BindException;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ThreadLocalRandom;

/** The loopback ports that local nodes listen on. */
final class Ports {
    static final int PER_CLUSTER = 100;

    // Below the range that the kernel draws from for outgoing connections, which could take a stopped node's port.
    private static final int FIRST_SPARE = 23_000;
    private static final int SPARE_BLOCKS = 448;
    private static final int BLOCK = 10;
    private static final Queue<DatagramSocket> RESERVATIONS = new ConcurrentLinkedQueue<>();

    private Ports() {}

    static InetSocketAddress address(int port) {
        return new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), port);
    }

    static void requireFree(InetSocketAddress address) throws IOException {
        try (ServerSocket probe = new ServerSocket()) {
            probe.setReuseAddress(true);
            probe.bind(address);
        } catch (BindException e) {
            boolean taken = String.valueOf(e.getMessage()).contains("in use");
            throw new BindException("port " + address.getPort()
                    + (taken ? " is in use by another program." : " cannot be used (" + e.getMessage() + ")."));
        }
    }

    static int freeBlock() throws IOException {
        int offset = ThreadLocalRandom.current().nextInt(SPARE_BLOCKS);
        for (int block = 0; block < SPARE_BLOCKS; block++) {
            int spare = (offset + block) % SPARE_BLOCKS * BLOCK;
            // Every other stretch is left to the dashboards of the one before it.
            int first = FIRST_SPARE + spare + spare / DASHBOARD_OFFSET * DASHBOARD_OFFSET;
            if (reserve(first) && isFreeBlock(first) && isFreeBlock(first + DASHBOARD_OFFSET)) {
                return first;
            }
        }
        throw new BindException("no " + BLOCK + " ports in a row are free from " + FIRST_SPARE + " on");
    }

    /** Holds the UDP port of that number, which keeps other processes off the block even while no node listens. */
    private static boolean reserve(int first) throws IOException {
        try {
            RESERVATIONS.add(new DatagramSocket(address(first)));
            return true;
        } catch (BindException taken) {
            return false;
        }
    }

    private static boolean isFreeBlock(int first) throws IOException {
        try {
            for (int port = first; port < first + BLOCK; port++) {
                requireFree(address(port));
            }
            return true;
        } catch (BindException taken) {
            return false;
        }
    }
}
