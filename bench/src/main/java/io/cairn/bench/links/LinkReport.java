package io.cairn.bench.links;

import io.cairn.bench.report.Report;
import io.cairn.bench.report.Svg;
import io.cairn.cli.bench.Samples;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.IntToDoubleFunction;

/** The rates of a {@link LinkExperiment} beside the links' limits, as a table and as a plot. */
public final class LinkReport {
    private static final int PANEL = 280;
    private static final int MARGIN = 50;
    private static final int PLOT = 210;
    private static final int FLOOR = 250;
    private static final int HEIGHT = 310;

    private final int nodes;
    private final Map<LinkWork, NavigableMap<Integer, Double>> rates = new EnumMap<>(LinkWork.class);

    LinkReport(int nodes) {
        this.nodes = nodes;
    }

    void add(LinkWork work, int clients, double megabytesPerSecond) {
        rates.computeIfAbsent(work, _ -> new TreeMap<>()).put(clients, megabytesPerSecond);
    }

    public String markdown() {
        List<List<String>> body = new ArrayList<>();
        rates.forEach((work, byClients) -> byClients.forEach((clients, rate) -> {
            double limit = work.limit(clients, nodes);
            body.add(List.of(
                    work.title,
                    clients.toString(),
                    Samples.format(rate),
                    Samples.format(limit),
                    (int) (100 * rate / limit) + "%"));
        }));
        return Report.table(List.of("Work", "Clients", "MB/s", "The links' limit", "Share"), body);
    }

    public String plot() {
        Svg svg = new Svg();
        rates.forEach((work, byClients) -> {
            Panel panel = new Panel(
                    svg, MARGIN + List.of(LinkWork.values()).indexOf(work) * PANEL, nodes, work.limit(nodes, nodes));
            panel.frame(work.title + ", MB/s", byClients.keySet());
            panel.curve(Svg.FAINT, byClients.keySet(), clients -> work.limit(clients, nodes));
            panel.curve(Svg.GOOD, byClients.keySet(), clients -> byClients.getOrDefault(clients, 0.0));
        });
        svg.text(
                MARGIN,
                HEIGHT - 15,
                "start",
                "By the number of clients. Grey is the limit of the links, and green is Cairn.");
        return svg.render(MARGIN + LinkWork.values().length * PANEL, HEIGHT);
    }

    private record Panel(Svg svg, int left, int mostClients, double highestRate) {
        void frame(String title, Iterable<Integer> counts) {
            svg.heading(left, FLOOR - PLOT - 15, title);
            svg.line(left, FLOOR, left + PLOT, FLOOR, Svg.FAINT, 1);
            svg.line(left, FLOOR, left, FLOOR - PLOT, Svg.FAINT, 1);
            counts.forEach(clients -> svg.text(x(clients), FLOOR + 16, "middle", clients.toString()));
            for (double rate : new double[] {highestRate / 2, highestRate}) {
                svg.text(left - 5, y(rate) + 4, "end", Samples.format(rate));
            }
        }

        void curve(String colour, Iterable<Integer> counts, IntToDoubleFunction rate) {
            int last = 1;
            for (int clients : counts) {
                svg.line(x(last), y(rate.applyAsDouble(last)), x(clients), y(rate.applyAsDouble(clients)), colour, 2.5);
                last = clients;
            }
        }

        private double x(int clients) {
            return left + (double) PLOT * clients / mostClients;
        }

        private double y(double rate) {
            return FLOOR - PLOT * rate / highestRate;
        }
    }
}
