package io.cairn.node.dashboard;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.JsonElement;
import com.google.protobuf.ByteString;
import io.cairn.protocol.CairnException;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpVersion;

/** What the web server answers. */
record Response(HttpResponseStatus status, String type, ByteString body) {
    /** The page may load nothing but this server's own files, and cannot turn a string into markup or code. */
    private static final String POLICY = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self';"
            + " connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none';"
            + " require-trusted-types-for 'script'; trusted-types 'none'";

    static Response json(JsonElement json) {
        return new Response(HttpResponseStatus.OK, "application/json", ByteString.copyFrom(json.toString(), UTF_8));
    }

    static Response refusal(HttpResponseStatus status, String why) {
        return new Response(status, "text/plain; charset=utf-8", ByteString.copyFromUtf8(why + "\n"));
    }

    static Response refusal(CairnException failure) {
        HttpResponseStatus status = switch (failure.code()) {
            case UNAUTHENTICATED -> HttpResponseStatus.UNAUTHORIZED;
            case EPERM, EACCES -> HttpResponseStatus.FORBIDDEN;
            case ENOENT, ENOTDIR, ESTALE -> HttpResponseStatus.NOT_FOUND;
            case EINVAL, EISDIR, ELOOP, ENAMETOOLONG -> HttpResponseStatus.BAD_REQUEST;
            case INTERNAL -> HttpResponseStatus.INTERNAL_SERVER_ERROR;
            default -> HttpResponseStatus.SERVICE_UNAVAILABLE;
        };
        return refusal(status, failure.failure().getMessage());
    }

    Response withStatus(HttpResponseStatus other) {
        return new Response(other, type, body);
    }

    FullHttpResponse toHttp() {
        FullHttpResponse http =
                new DefaultFullHttpResponse(HttpVersion.HTTP_1_1, status, Unpooled.wrappedBuffer(body.toByteArray()));
        http.headers()
                .set("Content-Type", type)
                .set("Content-Length", body.size())
                .set("Connection", "close")
                .set("Cache-Control", "no-store")
                .set("Content-Security-Policy", POLICY)
                .set("Cross-Origin-Opener-Policy", "same-origin")
                .set("Cross-Origin-Resource-Policy", "same-origin")
                .set("Referrer-Policy", "no-referrer")
                .set("X-Content-Type-Options", "nosniff");
        if (status.equals(HttpResponseStatus.UNAUTHORIZED)) {
            http.headers().set("WWW-Authenticate", "Bearer");
        } else if (status.equals(HttpResponseStatus.METHOD_NOT_ALLOWED)) {
            http.headers().set("Allow", "GET, HEAD");
        }
        return http;
    }
}
