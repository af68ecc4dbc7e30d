/** One state. Its id is its path from the root, joined by dots. */
export interface GraphNode {
  id: string;
  name: string;
  /** Empty for a region. */
  parent: string;
  children: string[];
  initial?: string;
  final: boolean;
  description?: string;
  /** Set on a step, whose children are the sub-states that all steps share. */
  step?: string;
  /** The actor that it invokes. */
  actor?: string;
  /** Its fixed delays. A wait that a rule times is not among them. */
  deadlines: { name: string; ms: number }[];
}

export interface GraphEdge {
  id: number;
  source: string;
  target: string;
  label: string;
}

/** A statechart as plain data. */
export interface Graph {
  regions: string[];
  nodes: Record<string, GraphNode>;
  edges: GraphEdge[];
}
