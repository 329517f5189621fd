package io.cairn.node.dashboard;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.protobuf.ByteString;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.wire.ErrorCode;
import io.netty.handler.codec.http.QueryStringDecoder;
import java.util.List;
import java.util.Map;

/** A request's path and parameters. Each escape stands for one byte, since files' names need not be UTF-8. */
record Query(String path, Map<String, List<String>> parameters) {
    static Query parse(String uri) throws CairnException {
        try {
            QueryStringDecoder decoder = new QueryStringDecoder(uri, ISO_8859_1);
            return new Query(decoder.rawPath(), decoder.parameters());
        } catch (IllegalArgumentException _) {
            throw new CairnException(ErrorCode.EINVAL, "the address has a malformed escape");
        }
    }

    /** Empty if it is not given. */
    String text(String name) {
        return parameters.getOrDefault(name, List.of("")).getFirst();
    }

    ByteString bytes(String name) {
        return ByteString.copyFrom(text(name), ISO_8859_1);
    }

    /** 0 if it is not given. */
    long number(String name) throws CairnException {
        if (!text(name).matches("[0-9]{0,18}")) {
            throw new CairnException(ErrorCode.EINVAL, "'" + name + "' must be a whole number");
        }
        return Long.parseLong("0" + text(name));
    }
}
