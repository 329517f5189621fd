package com.example;

import io.cairn.client.Cairn;
import io.cairn.client.CairnPath;
import io.cairn.client.CreateOptions;
import java.nio.file.Files;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.net.URI;
import static java.nio.charset.StandardCharsets.UTF_8;

/** Writes a file through the Java API, and reads it through java.nio.file. */
public final class Hello {
    private Hello() {}

    public static void main(String[] arguments) throws IOException {
        try (Cairn cairn = Cairn.connect();
                OutputStream out = cairn.create(CairnPath.of("/hello.txt"), CreateOptions.DEFAULT.replacing())) {
            out.write(("Hello from Java " + Runtime.version().feature()).getBytes(UTF_8));
        }
        System.out.println(Files.readString(Path.of(URI.create("cairn:///hello.txt"))));
    }
}
