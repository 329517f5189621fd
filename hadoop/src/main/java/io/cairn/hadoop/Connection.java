package io.cairn.hadoop;

import io.cairn.client.Cairn;
import io.cairn.client.Caller;
import io.cairn.client.ClientOptions;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Paths;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.conf.Configuration;

/**
 * A connection that all file systems with the same settings share. Programs make many of those, and a {@code
 * FileContext} can never be closed. Each user closes it once.
 */
final class Connection implements Closeable {
    private static final Map<ClientOptions, Connection> SHARED = new HashMap<>();

    private final ClientOptions options;
    private final Caller caller;
    private final Cairn cairn;
    private final Blocks blocks;
    private int users;

    private Connection(ClientOptions options) throws IOException {
        this.options = options;
        this.caller = Caller.of(options);
        this.cairn = Cairn.connect(options);
        this.blocks = new Blocks(cairn);
    }

    static Connection share(Configuration conf) throws IOException {
        ClientOptions options = optionsFrom(conf);
        synchronized (SHARED) {
            Connection connection = SHARED.get(options);
            if (connection == null) {
                connection = new Connection(options);
                SHARED.put(options, connection);
            }
            connection.users++;
            return connection;
        }
    }

    Cairn cairn() {
        return cairn;
    }

    Caller caller() {
        return caller;
    }

    Blocks blocks() {
        return blocks;
    }

    @Override
    public void close() {
        synchronized (SHARED) {
            if (--users > 0) {
                return;
            }
            SHARED.remove(options);
        }
        cairn.close();
    }

    private static ClientOptions optionsFrom(Configuration conf) {
        ClientOptions defaults = ClientOptions.defaults();
        String credential = conf.getTrimmed(CairnFileSystem.CREDENTIAL, "");
        long millis = conf.getTimeDuration(
                CairnFileSystem.TIMEOUT, defaults.timeout().toSeconds(), TimeUnit.SECONDS, TimeUnit.MILLISECONDS);
        return defaults.withTimeout(Duration.ofMillis(millis))
                .withCredential(credential.isEmpty() ? defaults.credential() : Paths.get(credential));
    }
}
