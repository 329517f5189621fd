package io.cairn.protocol.transport;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.netty.util.NetUtil;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;

/** Passes one connection on to a server, and keeps all that crosses. */
final class Recorder implements AutoCloseable {
    private final ServerSocket listener = new ServerSocket(0, 1, NetUtil.LOCALHOST4);
    private final ByteArrayOutputStream seen = new ByteArrayOutputStream();
    private final Socket onward;
    private final int limit;

    Recorder(InetSocketAddress server) throws IOException {
        this(server, Integer.MAX_VALUE);
    }

    /** It drops all that comes after so many bytes. */
    Recorder(InetSocketAddress server, int limit) throws IOException {
        this.limit = limit;
        onward = new Socket(server.getAddress(), server.getPort());
        inBackground(() -> {
            try (Socket caller = listener.accept()) {
                inBackground(() -> copy(caller, onward));
                return copy(onward, caller);
            }
        });
    }

    InetSocketAddress address() {
        return (InetSocketAddress) listener.getLocalSocketAddress();
    }

    String seen() {
        return seen.toString(ISO_8859_1);
    }

    private Void copy(Socket from, Socket to) throws IOException {
        byte[] buffer = new byte[8192];
        for (int count; (count = from.getInputStream().read(buffer)) >= 0; ) {
            seen.write(buffer, 0, count);
            if (seen.size() <= limit) {
                to.getOutputStream().write(buffer, 0, count);
            }
        }
        return null;
    }

    private static void inBackground(Callable<Void> work) {
        new Thread(new FutureTask<>(work)).start();
    }

    @Override
    public void close() throws IOException {
        listener.close();
        onward.close();
    }
}
