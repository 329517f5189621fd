package io.cairn.node.dashboard;

import static java.util.concurrent.CompletableFuture.completedFuture;

import com.google.protobuf.ByteString;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.wire.DashboardPass;
import io.cairn.protocol.wire.ErrorCode;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Decides who gets what. The page's own files hold nothing of the cluster, and are open to all. Everything else needs
 * a token in the {@code Authorization} header. There is no cookie, so no other site's request carries any authority.
 */
final class Site {
    private static final Pattern ASSET = Pattern.compile("/assets/([a-z]+\\.(css|js|svg))");
    private static final Map<String, String> TYPES = Map.of(
            "css", "text/css; charset=utf-8",
            "js", "text/javascript; charset=utf-8",
            "svg", "image/svg+xml");
    private static final Pattern LOOPBACK = Pattern.compile("(?i)(localhost|127(\\.[0-9]{1,3}){3}|\\[::1])(:[0-9]+)?");
    private static final Pattern BEARER = Pattern.compile("(?i)bearer +(\\S+)");

    private final Passes passes;
    private final boolean encrypted;
    private final ClusterViews cluster;
    private final FileViews files;

    Site(Passes passes, Sources sources, boolean encrypted) {
        this.passes = passes;
        this.encrypted = encrypted;
        this.cluster = new ClusterViews(sources);
        this.files = new FileViews(sources.client());
    }

    CompletableFuture<Response> answer(HttpRequest request) {
        if (request.decoderResult().isFailure()) {
            return refuse(HttpResponseStatus.BAD_REQUEST, "the request is malformed or too long");
        }
        // Without a certificate to stop it, another site could point its own name at this machine.
        if (!encrypted && !LOOPBACK.matcher(request.headers().get("Host", "")).matches()) {
            return refuse(HttpResponseStatus.MISDIRECTED_REQUEST, "use localhost or 127.0.0.1 as the host's name");
        }
        if (!request.method().equals(HttpMethod.GET) && !request.method().equals(HttpMethod.HEAD)) {
            return refuse(HttpResponseStatus.METHOD_NOT_ALLOWED, "the dashboard changes nothing");
        }
        try {
            return route(Query.parse(request.uri()), bearerOf(request));
        } catch (IOException e) {
            return CompletableFuture.failedFuture(e);
        }
    }

    private CompletableFuture<Response> route(Query query, String token) throws IOException {
        Matcher asset = ASSET.matcher(query.path());
        if (asset.matches()) {
            return completedFuture(resource(asset.group(1), TYPES.getOrDefault(asset.group(2), "")));
        }
        if (query.path().equals("/")) {
            return completedFuture(page(token.isEmpty() ? query.text("token") : token));
        }
        passes.check(
                token, query.path().equals("/metrics") ? DashboardPass.Scope.METRICS : DashboardPass.Scope.DASHBOARD);
        return switch (query.path()) {
            case "/metrics" -> cluster.metrics();
            case "/api/overview" -> cluster.overview(query);
            case "/api/events" -> cluster.events(query);
            case "/api/files" -> files.list(query);
            case "/api/locate" -> files.locate(query);
            default -> throw notFound();
        };
    }

    /** A refusal has the same body, which says how to sign in, or goes on with the token that its tab has kept. */
    private Response page(String token) throws IOException {
        Response page = resource("index.html", "text/html; charset=utf-8");
        try {
            passes.check(token, DashboardPass.Scope.DASHBOARD);
            return page;
        } catch (CairnException refused) {
            return page.withStatus(Response.refusal(refused).status());
        }
    }

    private static Response resource(String name, String type) throws IOException {
        try (InputStream in = Site.class.getResourceAsStream(name)) {
            if (in == null) {
                throw notFound();
            }
            return new Response(HttpResponseStatus.OK, type, ByteString.readFrom(in));
        }
    }

    private static String bearerOf(HttpRequest request) {
        Matcher bearer = BEARER.matcher(request.headers().get("Authorization", ""));
        return bearer.matches() ? bearer.group(1) : "";
    }

    private static CairnException notFound() {
        return new CairnException(ErrorCode.ENOENT, "there is no such page");
    }

    private static CompletableFuture<Response> refuse(HttpResponseStatus status, String why) {
        return completedFuture(Response.refusal(status, why));
    }
}
