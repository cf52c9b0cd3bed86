//! Answers MCP requests from the catalog.

use std::convert::Infallible;
use std::future;
use std::sync::Arc;
use std::time::Duration;

use girder_tools::{Control, ErrorCode, INSTRUCTIONS, ToolError, ToolSet, find_tool, tools_with};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult,
    PaginatedRequestParams, ProgressNotificationParam, ServerCapabilities, ServerConfig, Tool, ToolAnnotations,
};
use rmcp::service::{NotificationContext, RequestContext};
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde_json::Value;
use tokio::time::sleep;

use super::project::Project;
use super::root::Root;
use crate::job;
use crate::output::error_text;

pub(super) struct Server {
    root: Arc<Root>,
    time_limit: Duration,
    sets: Vec<ToolSet>,
}

impl Server {
    pub(super) fn new(root: Arc<Root>, time_limit: Duration, sets: &[ToolSet]) -> Self {
        Self { root, time_limit, sets: sets.to_vec() }
    }

    async fn answer(
        &self,
        tool: &'static str,
        params: Value,
        context: &RequestContext<RoleServer>,
    ) -> Result<String, ToolError> {
        let project = self.root.project()?;
        let control = Control::default();
        let error = tokio::select! {
            outcome = project.call(tool, params, control.clone()) => return outcome,
            never = report_progress(project, &control, context) => match never {},
            () = sleep(self.time_limit) => {
                job::timed_out(self.time_limit, project.indexing(&control), "that goes on, so call again shortly")
            }
            () = context.ct.cancelled() => {
                ToolError::new(ErrorCode::Cancelled, "the call was cancelled")
            }
        };
        project.abandon(&control);
        Err(error)
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new(env!("CARGO_PKG_NAME"), env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn on_initialized(&self, context: NotificationContext<RoleServer>) {
        self.root.ask(&context.peer).await;
    }

    async fn list_tools(
        &self,
        _page: Option<PaginatedRequestParams>,
        _context: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let tools = tools_with(&self.sets).map(|tool| {
            let annotations = ToolAnnotations::new().read_only(tool.read_only).open_world(false);
            let annotations =
                if tool.read_only { annotations } else { annotations.destructive(true).idempotent(false) };
            Tool::new(tool.name, tool.description, tool.input_schema()).with_annotations(annotations)
        });
        Ok(ListToolsResult::with_all_items(tools.collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let tool = find_tool(&request.name, Some(&self.sets))
            .map_err(|error| ErrorData::invalid_params(error.message, None))?;
        if let Some(question) = self.root.settle(&request, &context).await {
            return Ok(question.into());
        }
        // Text only: clients show `structuredContent` in its place, at several times the tokens.
        let result = match self.answer(tool.name, request.arguments.unwrap_or_default().into(), &context).await {
            Ok(text) => CallToolResult::success(vec![ContentBlock::text(text)]),
            Err(error) => CallToolResult::error(vec![ContentBlock::text(error_text(&error))]),
        };
        Ok(result.into())
    }
}

/// Tells a client that asked for it what its call is waiting for.
async fn report_progress(project: &Project, call: &Control, context: &RequestContext<RoleServer>) -> Infallible {
    let Some(token) = context.meta.get_progress_token() else { return future::pending().await };
    // The number has to rise, while the count of files starts again in each phase.
    let mut reports = 0.0;
    loop {
        sleep(job::TICK).await;
        reports += 1.0;
        let message = match project.indexing(call) {
            Some(progress) => format!("indexing: {progress}"),
            None => "answering".to_owned(),
        };
        let report = ProgressNotificationParam::new(token.clone(), reports).with_message(message);
        // A report that cannot be sent is no reason to fail the call.
        let _ = context.peer.notify_progress(report).await;
    }
}
