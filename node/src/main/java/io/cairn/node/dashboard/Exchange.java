package io.cairn.node.dashboard;

import io.cairn.protocol.CairnException;
import io.cairn.protocol.tls.NodeCertificate;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.http.HttpDecoderConfig;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpServerCodec;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One connection, which carries one request and its response. So no caller can pile up either. */
@SuppressWarnings("FutureReturnValueIgnored") // Every outcome ends in closing the connection.
final class Exchange extends SimpleChannelInboundHandler<Object> {
    private static final System.Logger LOG = System.getLogger(Exchange.class.getName());

    /** Enough for a path of 4,096 bytes that are all escaped. */
    private static final int MAX_LINE_BYTES = 16 << 10;

    /** Browsers send this port the cookies of every other program on the same host. */
    private static final int MAX_HEADER_BYTES = 32 << 10;

    private final Channel channel;
    private final Site site;
    private @Nullable CompletableFuture<Response> response;

    private Exchange(Channel channel, Site site) {
        this.channel = channel;
        this.site = site;
    }

    static Exchange begin(Channel channel, Site site, @Nullable NodeCertificate certificate) throws IOException {
        if (certificate != null) {
            channel.pipeline().addLast(certificate.newHandler(channel.alloc()));
        }
        HttpDecoderConfig limits =
                new HttpDecoderConfig().setMaxInitialLineLength(MAX_LINE_BYTES).setMaxHeaderSize(MAX_HEADER_BYTES);
        Exchange exchange = new Exchange(channel, site);
        channel.pipeline().addLast(new HttpServerCodec(limits), exchange);
        return exchange;
    }

    boolean waitsForCluster() {
        return response != null && !response.isDone();
    }

    void end() {
        channel.close();
    }

    @Override
    protected void channelRead0(ChannelHandlerContext context, Object message) {
        if (response != null) {
            if (message instanceof HttpRequest) {
                channel.config().setAutoRead(false);
            }
        } else if (message instanceof HttpRequest request) {
            response = site.answer(request).exceptionally(failure -> Response.refusal(CairnException.from(failure)));
            response.thenAccept(
                    ready -> context.writeAndFlush(ready.toHttp()).addListener(ChannelFutureListener.CLOSE));
        }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        // Only the kind of failure: its message may quote a request, and with it a token.
        LOG.log(Level.DEBUG, () -> "A browser's connection failed: " + cause.getClass());
        end();
    }
}
